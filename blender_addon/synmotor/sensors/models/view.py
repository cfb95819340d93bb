"""What a sensor's model is given, and what it returns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..rays import Floats, Hits, MovedCaster, RayCaster
from ..sensor import Sensor


@dataclass(frozen=True, eq=False)
class View:
    """`distance` is `hits.distance` within the sensor's range; a model leaves it unchanged."""

    sensor: Sensor
    caster: RayCaster | MovedCaster
    rays: Floats
    lengths: Floats
    hits: Hits
    distance: Floats
    rng: Generator
    device_rng: Generator  # the same for every scan of one seed

    @property
    def projector(self) -> Floats:
        return np.array([self.sensor.baseline_m, 0, 0], np.float32)

    def lit(self, points: Floats) -> NDArray[np.bool_]:
        """Whether the projector's light reaches each of these points."""
        first = self.caster.cast(points - self.projector, self.projector).distance
        return ~(first < 0.9995)

    def smooth_noise(self, cell: int) -> Floats:
        """One value a pixel, with a spread of 1 and alike over about `cell` pixels."""
        noise = self.rng.standard_normal(
            [size // cell + 2 for size in self.sensor.shape], np.float32
        )
        for size in self.sensor.shape:
            before, share = np.divmod(np.arange(size), cell)
            after = (share / cell).astype(np.float32)[:, None]
            blend = noise[before] * (1 - after) + noise[before + 1] * after
            noise = (blend / np.sqrt((1 - after) ** 2 + after**2)).T
        return noise.ravel()


class Reading(NamedTuple):
    distance: Floats  # NaN where the sensor gets nothing
    noise_factor: Floats | None = None  # on the range noise, for each ray

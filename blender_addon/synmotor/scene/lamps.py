"""Three area lamps of random strength, aimed at the motor's seat."""

from dataclasses import dataclass

import numpy as np

from ..motor.layout import Array

_FROM_THE_SEAT = ((0.55, -0.45, 0.77), (0.35, 0.6, 0.72), (-0.35, 0.05, 0.97))


@dataclass(frozen=True)
class Lamp:
    """In the world frame, in metres."""

    position: list[float]
    watts: float
    size: float = 0.5


def draw_lamps(seat: Array, rng: np.random.Generator) -> list[Lamp]:
    positions = (seat + _FROM_THE_SEAT).round(6).tolist()
    return [Lamp(position, round(rng.uniform(2, 7), 3)) for position in positions]

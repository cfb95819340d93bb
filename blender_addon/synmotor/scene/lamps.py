"""Three area lamps of random strength, aimed at the motor's seat."""

from dataclasses import dataclass

import numpy as np

_POSITIONS = ((0.55, -0.45, 1.0), (0.35, 0.6, 0.95), (-0.35, 0.05, 1.2))


@dataclass(frozen=True)
class Lamp:
    """In the world frame, in metres."""

    position: tuple[float, float, float]
    watts: float
    size: float = 0.5


def draw_lamps(rng: np.random.Generator) -> list[Lamp]:
    return [Lamp(position, round(rng.uniform(2, 7), 3)) for position in _POSITIONS]

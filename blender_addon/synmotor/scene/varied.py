"""Random fixtures, clutter and occluders, for data that carries over to other cells. In cm."""

import numpy as np
from manifold3d import Manifold
from numpy.random import Generator

from ..motor.solids import box, rod
from .fixture import AXIS_HEIGHT, jaw_pads
from .pieces import ALUMINIUM, BLUE, STEEL, WHITE, Piece, bar, block, bolt, floor, lowest, reach

_MATERIALS = (ALUMINIUM, STEEL, BLUE, WHITE, "housing_plastic", "pot_steel", "gear_plastic")


def _material(rng: Generator) -> str:
    return _MATERIALS[rng.integers(len(_MATERIALS))]


def _clear_of(motor: list[Manifold], pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if not reach(motor, piece[1])]


def varied_fixture(motor: list[Manifold], rng: Generator) -> list[Piece]:
    """Jaws of any size on a plate at any depth; sometimes a sleeve, and a rest."""
    plate = max(lowest(motor) - rng.uniform(0.3, 14), 1)
    gap, top = rng.uniform(2.6, 4.5), AXIS_HEIGHT + rng.uniform(1, 5)
    x, jaws = (rng.uniform(-11, -6.5), -3.4), _material(rng)
    size = rng.uniform(14, 40, 4)
    pieces = [(_material(rng), block((-size[0], size[1]), (-size[2], size[3]), (0, plate)))]
    for side in -1, 1:
        far = gap + rng.uniform(2, 12)
        pieces.append(
            (jaws, block(x, (side * gap, side * far), (plate, top), rng.uniform(0.05, 0.5)))
        )
        spots = rng.uniform((x[0] + 0.7, gap + 0.7), (x[1] - 0.7, far - 0.7), (rng.integers(4), 2))
        pieces += [bolt(a, side * b, top, rng.uniform(0.3, 0.6)) for a, b in spots]
    if rng.random() < 0.6:
        along, low = (-3.5 - rng.uniform(1, 3.5), -3.5), AXIS_HEIGHT + rng.uniform(2.7, 3.2)
        pieces.append((_material(rng), box(along, (-gap - 1, gap + 1), (low, low + 0.6))))
    if rng.random() < 0.6:
        start, half = rng.uniform(1, 5), rng.uniform(1, 5)
        height = plate - 0.5, max(lowest(motor) - rng.uniform(0.05, 2), plate + 0.5)
        pieces.append(
            (_material(rng), block((start, start + rng.uniform(2, 8)), (-half, half), height))
        )
    return [floor(), *_clear_of(motor, pieces), *jaw_pads(motor, gap)]


def clutter(motor: list[Manifold], count: int, rng: Generator) -> list[Piece]:
    """Blocks and posts that stand round the motor, some with a screw's head on top."""
    pieces = []
    for _ in range(count):
        (x, y), top = rng.uniform((-24, -16), (18, 16)), AXIS_HEIGHT + rng.uniform(-9, 4)
        a, b = rng.uniform(0.7, 4, 2)
        shape = rod(a, 0, top) if rng.random() < 0.35 else block((-a, a), (-b, b), (0, top), 0.15)
        standing = (_material(rng), shape.rotate((0, 0, rng.uniform(0, 90))).translate((x, y, 0)))
        group = [standing, bolt(x, y, top)] if rng.random() < 0.5 else [standing]
        pieces += group if len(_clear_of(motor, group)) == len(group) else []
    return pieces


def occluders(motor: list[Manifold], count: int, rng: Generator) -> list[Piece]:
    """Cables and fingers that reach over the motor."""
    pieces = []
    for _ in range(count):
        length = (-rng.uniform(0, 25), 25.0)
        finger = box(length, (0, rng.uniform(0.6, 1.8)), (0, 0.5))
        shape = bar(rng.uniform(0.15, 0.5), length, 0, 0) if rng.random() < 0.6 else finger
        place = np.add(rng.uniform((-10, -6, 5), (12, 6, 14)), (0, 0, AXIS_HEIGHT))
        pieces.append((_material(rng), shape.rotate((0, 0, rng.uniform(0, 360))).translate(place)))
    return _clear_of(motor, pieces)

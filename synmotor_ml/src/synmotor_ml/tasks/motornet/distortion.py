"""Make a scan differ from the generator's, as real motors, sensors and rooms do. In cm."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from ...data.motors import Array, Integers
from ...geometry import looking
from ...schema import CLASSES

Floats = NDArray[np.float32]
Labelled = tuple[Floats, Integers]
_SIDE = 128  # cells of a random pattern, which repeats
_FINE_CELL, _COARSE_CELLS = 0.12, (0.2, 0.6)
_MOST_RELIEF, _MOST_HILLS, _HILLS_REACH = 0.2, 3.0, 16.0
_HOLES_ABOVE = (0.7, 2.5)  # spreads of a pattern: from a quarter of the surface to almost none
_MOST_GHOSTS, _GHOSTS_AWAY, _GHOST_SPREAD, _GHOST_SHARE = 10, 3.0, (0.04, 0.25), (1e-4, 1e-3)
_PART_SPREADS = {"connector": 0.5, "lower_gear": 0.3, "upper_gear": 0.3}  # of their depths


def _patterns(pos: Floats, view: Array, cell: float, rng: Generator) -> list[Floats]:
    """Two values for each point, smooth across the view and with a spread of 1."""
    across, _, up = (looking(view)[:3, :3] / cell).astype(np.float32)
    column, row = ((pos @ axis).astype(np.int32) & (_SIDE - 1) for axis in (across, up))
    smooth = (
        ndimage.gaussian_filter(noise, rng.uniform(1, 6, 2), mode="wrap", truncate=2.5)
        for noise in rng.standard_normal((2, _SIDE, _SIDE), np.float32)
    )
    return [(pattern / pattern.std()).take(row * _SIDE + column) for pattern in smooth]


def _pushed(pos: Floats, view: Array, depths: Floats, kept: Integers) -> Floats:
    return np.asarray((pos.T + view.astype(np.float32)[:, None] * depths).take(kept, axis=1).T)


def _ghosts(pos: Floats, labels: Integers, rng: Generator) -> Floats:
    """Clumps in the air round the motor, such as reflections leave."""
    clumps = [
        pos[anchor]
        + rng.normal(0, _GHOSTS_AWAY, 3)
        + rng.normal(size=(int(len(pos) * rng.uniform(*_GHOST_SHARE)), 3))
        @ rng.normal(0, rng.uniform(*_GHOST_SPREAD), (3, 3))
        for anchor in rng.choice(np.flatnonzero(labels), rng.integers(1, _MOST_GHOSTS + 1))
    ]
    return np.concatenate(clumps).astype(np.float32)


def distorted(pos: Floats, labels: Integers, view: Array, rng: Generator) -> Labelled:
    """With dents, holes, ghosts, and some parts nearer or farther. Screws keep their shape."""
    relief, holes = _patterns(pos, view, _FINE_CELL, rng)
    movable = np.array([not name.endswith("screw") for name in CLASSES]).take(labels)
    shifts = rng.normal(0, [_PART_SPREADS.get(name, 0) for name in CLASSES]).astype(np.float32)
    depths = np.tanh(2 * relief) * np.float32(rng.uniform(0, _MOST_RELIEF)) * movable
    kept = np.flatnonzero((holes < rng.uniform(*_HOLES_ABOVE)) | ~movable)
    moved, ghosts = (
        _pushed(pos, view, depths + shifts.take(labels), kept),
        _ghosts(pos, labels, rng),
    )
    return np.hstack([moved.T, ghosts.T]).T, np.pad(labels.take(kept), (0, len(ghosts)))


def without_fixture(pos: Floats, labels: Integers, view: Array, rng: Generator) -> Labelled:
    """The motor alone, or over a table."""
    on_motor = labels > 0
    if rng.random() < 0.5:
        return pos[on_motor], labels[on_motor]
    normal = (view + rng.normal(0, 0.12, 3)).astype(np.float32)
    depths = pos @ normal
    table = np.percentile(depths[on_motor], 90) + rng.uniform(0.5, 4)
    below = (table - depths + rng.normal(0, rng.uniform(0, 0.1), len(pos))) / (normal @ view)
    return _pushed(pos, view, (below * ~on_motor).astype(np.float32), np.arange(len(pos))), labels


def without_motor(pos: Floats, labels: Integers, view: Array, rng: Generator) -> Labelled:
    """The empty fixture, or hills and ledges where the motor was."""
    if rng.random() < 0.4 and not labels.all():
        return pos[labels == 0], labels[labels == 0]
    flat = rng.uniform(-_HILLS_REACH, _HILLS_REACH, (len(pos), 2)) @ looking(view)[:3:2, :3]
    pos = (flat + pos[labels > 0].mean(axis=0)).astype(np.float32)
    hills, holes = _patterns(pos, view, rng.uniform(*_COARSE_CELLS), rng)
    depths = np.tanh(hills * rng.choice([0.5, 5])) * rng.uniform(0, _MOST_HILLS)
    depths += rng.normal(0, 0.02 * 100 ** rng.random() ** 3, len(pos))  # at times a mere fog
    kept = np.flatnonzero(holes < rng.uniform(-0.7, 2.5))
    return _pushed(pos, view, depths.astype(np.float32), kept), np.zeros_like(kept)

"""Where PhotoNet looks, in training and in use."""

import math

import numpy as np

from ...data.motors import Array
from ...models.photonet import CLOSE_UP_SIZE, HEAD_SIDE
from ...window import Window, box_round, extent, middle

_FILLED = 0.92  # of a close-up, by the motor
_HEADS_ACROSS = 1.3  # the side of a screw's patch


def upright(points: Array) -> Window:
    """The close-up round these points, which fill the motor's hull, with its wide end down."""
    centred = points - points.mean(axis=0)
    down = np.linalg.eigh(centred.T @ centred)[1][:, 1]
    down *= -1 if ((centred @ down) ** 3).sum() > 0 else 1
    axes = np.array([[down[1], -down[0]], down])
    box = box_round(points @ axes.T)
    step = max((extent(box) / CLOSE_UP_SIZE).max() / _FILLED, 0.01)
    return Window(
        middle(box) @ axes, step, CLOSE_UP_SIZE, math.degrees(math.atan2(-down[0], down[1]))
    )


def round_head(box: Array) -> Window:
    return Window(
        middle(box), _HEADS_ACROSS * extent(box).max() / HEAD_SIDE, (HEAD_SIDE, HEAD_SIDE)
    )

"""What real sensors and rooms do to a view. Points are [3, N], in the sensor's frame."""

import numpy as np
from numpy.random import Generator

from ...voxels import Floats

_ROUND = 0.5  # the share of occlusions that are a patch, and not a straight edge


def noisy(axes: Floats, sigma: float, rng: Generator) -> Floats:
    """Gaussian, on each axis."""
    return axes + rng.standard_normal(axes.shape, np.float32) * np.float32(sigma)


def noisy_in_depth(axes: Floats, sigma: float, rng: Generator) -> Floats:
    return np.vstack([axes[:2], noisy(axes[2:], sigma, rng)])


def occluded(axes: Floats, share: float, rng: Generator) -> Floats:
    """Without that share of its points, as if something stood before them."""
    if (hidden := int(share * axes.shape[1])) == 0:
        return axes
    if rng.random() < _ROUND:
        order = np.square(axes[:2] - axes[:2, rng.integers(axes.shape[1]), None]).sum(axis=0)
    else:
        order = rng.standard_normal(2, np.float32) @ axes[:2]
    return axes.take(np.argpartition(order, hidden)[hidden:], axis=1)

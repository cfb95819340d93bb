"""What the classifiers of partial views have in common."""

from typing import Any, NamedTuple

from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn

from ..voxels import Floats


class Scores(NamedTuple):
    """Logits, a row for each view."""

    classes: Tensor
    directions: Tensor | None = None
    penalty: Tensor | None = None  # to add to the loss


class ViewClassifier(nn.Module):
    """`forward` takes a stack of what `encode` gives, and returns `Scores`."""

    def encode(self, points: Floats, rng: Generator) -> NDArray[Any]:
        """`points` are [N, 3] in an upright camera's frame, of any size. N may be 0."""
        raise NotImplementedError

"""A classifier's guesses for some views, and the figures that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.stats import rankdata
from tqdm import tqdm

from ...data.motors import Array, Integers
from ...data.sampling import spread_out
from ...data.views import Views
from ...metrics import Metrics
from ...voxels import Floats
from .network import ShapeNetwork

Change = Callable[[Floats, float, Generator], Floats]  # of [3, N] points, with their object's size
_AT_ONCE = 32
NEAR_DEG = 15


def some_rows(views: Views, most: int) -> Integers:
    """Of all objects alike, and of all their views."""
    return spread_out(len(views), most, np.random.default_rng(0))


def places_of_truth(probabilities: Array, labels: Integers) -> Integers:
    """0 where the true class is the likeliest. Of equal chances, the earlier class goes first."""
    ranked = np.argsort(-probabilities, axis=1, kind="stable")
    return np.asarray((ranked == labels[:, None]).argmax(axis=1))


def area_under_roc(chances: Array, is_true: np.ndarray) -> float | None:
    """The chance that a view of the class outscores one of another."""
    positives, negatives = int(is_true.sum()), int((~is_true).sum())
    if not (positives and negatives):
        return None
    return float((rankdata(chances)[is_true].mean() - (positives + 1) / 2) / negatives)


@dataclass(frozen=True, eq=False)
class Scored:
    """A row for each view."""

    probabilities: Array
    labels: Integers
    owners: Integers  # the objects, counted from 0
    direction_errors: Array | None  # in degrees

    @property
    def right(self) -> np.ndarray:
        return np.asarray(self.probabilities.argmax(axis=1) == self.labels)

    def of_objects(self) -> Callable[[Integers], Metrics]:
        """Gives the metrics of these objects, which may repeat. In per cent."""
        places, views = places_of_truth(self.probabilities, self.labels), np.bincount(self.owners)
        labels, summed = np.zeros_like(views), np.zeros((len(views), self.probabilities.shape[1]))
        labels[self.owners] = self.labels
        np.add.at(summed, self.owners, self.probabilities)
        top1, top3 = (np.bincount(self.owners, places < most) for most in (1, 3))
        together, errors = summed.argmax(axis=1) == labels, self.direction_errors
        near = None if errors is None else np.bincount(self.owners, errors < NEAR_DEG)

        def metrics(rows: Integers) -> Metrics:
            counts, hits = (np.bincount(labels[rows], of[rows]) for of in (views, top1))
            total = counts.sum()
            return {
                "top1": float(100 * hits.sum() / total),
                "top3": float(100 * top3[rows].sum() / total),
                "all_views": float(100 * together[rows].mean()) if views.max() > 1 else None,
                "class_mean": float(100 * (hits[counts > 0] / counts[counts > 0]).mean()),
                "direction_near": None if near is None else float(100 * near[rows].sum() / total),
            }

        return metrics

    def areas(self) -> list[float | None]:
        return [area_under_roc(of, self.labels == n) for n, of in enumerate(self.probabilities.T)]

    def metrics(self) -> Metrics:
        areas, errors = [a for a in self.areas() if a is not None], self.direction_errors
        return self.of_objects()(np.arange(self.owners.max() + 1)) | {
            "direction_error": None if errors is None else float(np.median(errors)),
            "auc": float(np.mean(areas)) if areas else None,
        }


def score(
    network: ShapeNetwork, views: Views, rows: Integers, change: Change | None = None
) -> Scored:
    rng, guesses = np.random.default_rng(0), []
    batches = np.split(rows, range(_AT_ONCE, len(rows), _AT_ONCE))
    for batch in tqdm(batches, "scoring", unit="batch", disable=None, leave=False, delay=2):
        clouds = [views.axes(row) for row in batch]
        if change:
            clouds = [change(c, views.sizes[r], rng) for c, r in zip(clouds, batch, strict=True)]
        guesses.append(network.guess([cloud.T for cloud in clouds]))
    probabilities, directions = zip(*guesses, strict=True)
    turns, errors = [turn for row in rows if (turn := views.turn(row)) is not None], None
    if directions[0] is not None and len(turns) == len(rows):
        cosines = np.einsum("ij,ij->i", np.concatenate(directions), -np.array(turns)[:, :, 2])
        errors = np.degrees(np.arccos(cosines.clip(-1, 1)))
    owners = np.unique(views.owners[rows], return_inverse=True)[1]
    return Scored(np.concatenate(probabilities), views.labels[rows], owners, errors)

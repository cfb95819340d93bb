"""The benchmark's metrics, each over a whole split. One that has nothing to measure is None."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .data.motors import Array, Integers, Motors
from .schema import CLASSES, GEARS, OUTER_CLASSES, ROTATION, SCREW_CLASSES, SCREWS, SIZES

Metrics = dict[str, float | None]
ERRORS = ("sre", "gle_xyz", "sle_xyz", "mre")
PERCENTAGES = ("miou", "type_accuracy", "screw_count_accuracy")
_TITLES = {
    "type_accuracy": "Type accuracy (%)",
    "screw_count_accuracy": "Screw count accuracy (%)",
    "drive_accuracy": "Drive accuracy (%)",
    "sre": "SRE (%)",
    "gle_xyz": "GLE xyz (cm)",
    "gle_xz": "GLE xz (cm)",
    "sle_xyz": "SLE xyz (cm)",
    "sle_xz": "SLE xz (cm)",
    "mre": "MRE (deg)",
    "miou": "mIoU (%)",
    "screw_iou": "Screw IoU (%)",
}


def title_of(key: str) -> str:
    return _TITLES.get(key) or f"  IoU {key.removeprefix('iou_').replace('_', ' ')} (%)"


@dataclass(frozen=True, eq=False)
class Predictions:
    """One row a motor; None for a task that was not learnt."""

    types: Integers | None
    screw_counts: Integers | None
    values: Array | None
    confusions: Integers | None  # of points, by [motor, true class, predicted class]

    def take(self, rows: Integers) -> "Predictions":
        return Predictions(*(None if each is None else each[rows] for each in vars(self).values()))


def confusion_of(true: NDArray[np.integer], predicted: NDArray[np.integer]) -> Integers:
    size = len(CLASSES)
    pairs = true.astype(np.int64) * size + predicted
    return np.bincount(pairs, minlength=size * size).reshape(size, size)


def _mean(values: NDArray[Any], factor: float = 1) -> float | None:
    return float(values.mean()) * factor if len(values) else None


def segmentation_metrics(confusion: Integers) -> Metrics:
    """In per cent. A class that is neither there nor predicted has no IoU, and is not averaged."""
    common = np.diag(confusion)
    union = confusion.sum(0) + confusion.sum(1) - common

    def iou(classes: int | slice) -> float | None:
        total = union[classes].sum()
        return float(100 * common[classes].sum() / total) if total else None

    outer = [iou(label) for label in range(OUTER_CLASSES)]
    return {
        "miou": _mean(np.array([value for value in outer if value is not None])),
        "screw_iou": iou(SCREW_CLASSES),
        **{
            f"iou_{name}": iou(label)
            for label, name in enumerate(CLASSES)
            if label < OUTER_CLASSES or union[label]
        },
    }


def attribute_metrics(predicted: Array, true: Array, masks: NDArray[np.bool_]) -> Metrics:
    """All three are [motors, 28]. SRE is in per cent, distances in cm, and MRE in degrees."""
    errors = np.abs(predicted - true)
    valid = masks[:, SIZES]
    relative = np.where(valid, errors[:, SIZES] / np.where(valid, true[:, SIZES], 1), 0)
    sized = valid.any(1)

    def distances(name: str, columns: slice) -> Metrics:
        offsets = errors[:, columns].reshape(-1, 3)[masks[:, columns].reshape(-1, 3).all(1)]
        return {
            f"{name}_xyz": _mean(np.linalg.norm(offsets, axis=1)),
            f"{name}_xz": _mean(np.linalg.norm(offsets[:, ::2], axis=1)),
        }

    return {
        "sre": _mean(relative[sized].sum(1) / valid[sized].sum(1), 100),
        **distances("gle", GEARS),
        **distances("sle", SCREWS),
        "mre": _mean(errors[:, ROTATION][masks[:, ROTATION]]),
    }


def _accuracy(predicted: Integers | None, true: Integers) -> float | None:
    """A truth below 0 is not known."""
    return None if predicted is None else _mean((predicted == true)[true >= 0], 100)


def all_metrics(predictions: Predictions, truth: Motors) -> Metrics:
    values, confusions = predictions.values, predictions.confusions
    return {
        "type_accuracy": _accuracy(predictions.types, truth.types),
        "screw_count_accuracy": _accuracy(predictions.screw_counts, truth.screw_counts),
        **attribute_metrics(
            truth.values if values is None else values,
            truth.values,
            truth.masks & (values is not None),
        ),
        **segmentation_metrics(
            np.zeros((len(CLASSES),) * 2, int) if confusions is None else confusions.sum(0)
        ),
    }


def intervals(
    count: int, of_rows: Callable[[Integers], Metrics], times: int = 1000
) -> dict[str, list[float]]:
    """Each metric's 95% interval, by drawing the `count` motors again with replacement."""
    rng, drawn = np.random.default_rng(0), defaultdict[str, list[float]](list)
    for rows in rng.integers(count, size=(times, count)):
        for name, value in of_rows(rows).items():
            drawn[name] += [] if value is None else [value]
    return {name: np.percentile(of, (2.5, 97.5)).tolist() for name, of in drawn.items() if of}


def selection_score(metrics: Metrics, baseline: Metrics) -> float:
    """Lower is better: the mean of the errors as shares of the baseline's, and of the misses."""
    known = {name: value for name, value in metrics.items() if value is not None}
    terms = [1 - known[name] / 100 for name in PERCENTAGES if name in known]
    terms += [known[name] / base for name in ERRORS if name in known and (base := baseline[name])]
    return sum(terms) / len(terms)

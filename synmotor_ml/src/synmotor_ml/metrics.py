"""The benchmark's metrics, each over a whole split. One that has nothing to measure is None."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .data.motors import Array, Integers, Motors
from .schema import CLASSES, GEARS, OUTER_CLASSES, ROTATION, SCREW_CLASSES, SCREWS, SIZES

Metrics = dict[str, float | None]


@dataclass(frozen=True, eq=False)
class Predictions:
    """One row a motor. `confusion` counts points, by [true class, predicted class]."""

    types: Integers
    screw_counts: Integers
    values: Array
    confusion: Integers


def confusion_of(true: NDArray[np.integer], predicted: NDArray[np.integer]) -> Integers:
    size = len(CLASSES)
    pairs = true.astype(np.int64) * size + predicted
    return np.bincount(pairs, minlength=size * size).reshape(size, size)


def _mean(values: Array, factor: float = 1) -> float | None:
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


def all_metrics(predictions: Predictions, truth: Motors) -> Metrics:
    return {
        "type_accuracy": 100 * float(np.mean(predictions.types == truth.types)),
        "screw_count_accuracy": 100
        * float(np.mean(predictions.screw_counts == truth.screw_counts)),
        **attribute_metrics(predictions.values, truth.values, truth.masks),
        **segmentation_metrics(predictions.confusion),
    }

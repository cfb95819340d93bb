"""What the training tables alone predict, with no scan and no learning."""

import numpy as np
from numpy.typing import NDArray

from .data.motors import Array, Integers, Motors
from .metrics import Predictions


def column_means(
    motors: Motors, rows: NDArray[np.bool_] | None = None, otherwise: Array | float = 0
) -> Array:
    """The mean of each column's valid values in `rows`; `otherwise` where it has none."""
    valid = motors.masks if rows is None else motors.masks & rows[:, None]
    counts = valid.sum(0)
    return np.where(counts, (motors.values * valid).sum(0) / np.maximum(counts, 1), otherwise)


def baseline_values(train: Motors, scored: Motors) -> Array:
    """The mean per true type and screw count; of the type, or of all, for a pair never seen."""
    values = np.empty_like(scored.values)
    for motor_type, count in set(zip(scored.types, scored.screw_counts, strict=True)):
        of_type = train.types == motor_type
        wider = column_means(train, of_type, column_means(train))
        rows = (scored.types == motor_type) & (scored.screw_counts == count)
        values[rows] = column_means(train, of_type & (train.screw_counts == count), wider)
    return values


def baseline(train: Motors, scored: Motors, confusions: Integers | None) -> Predictions:
    """Each class is guessed as the commonest one, and each point of `confusions` as background."""
    if confusions is not None:
        confusions = confusions.sum(2, keepdims=True) * (np.arange(confusions.shape[2]) == 0)
    return Predictions(
        np.full(len(scored), np.bincount(train.types.clip(0)).argmax()),
        np.full(len(scored), np.bincount(train.screw_counts.clip(0)).argmax()),
        baseline_values(train, scored),
        confusions,
    )

"""A network's predictions for all crops of a split."""

from collections.abc import Callable

import numpy as np

from ...data.clouds import Cloud
from ...data.crops import Crops
from ...metrics import Predictions, confusion_of
from .base import MotorNetwork, Prediction


def predict_crops(
    network: MotorNetwork,
    crops: Crops,
    thin: Callable[[Cloud, int], Cloud] = lambda cloud, row: cloud,
    on_crop: Callable[[int, Prediction], object] = lambda row, prediction: None,
) -> Predictions:
    """`thin` chooses the points of each crop."""
    rows = []
    for row in range(len(crops)):
        points = thin(crops.points(row), row)
        on_crop(row, guess := network.predict(points))
        confusion = None if guess.labels is None else confusion_of(points.labels, guess.labels)
        rows.append((guess.motor_type, guess.screw_count, guess.values, confusion))
    return Predictions(*(None if of[0] is None else np.array(of) for of in zip(*rows, strict=True)))

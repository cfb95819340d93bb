"""Each expected value is worked out by hand."""

import csv

import numpy as np
import pytest
from helpers import shared

from synmotor_ml.baseline import baseline, baseline_values
from synmotor_ml.data.motors import Motors
from synmotor_ml.metrics import (
    Predictions,
    all_metrics,
    attribute_metrics,
    confusion_of,
    intervals,
    segmentation_metrics,
)
from synmotor_ml.schema import COLUMNS


def table(*motors):
    """Each motor is {start of a column's name: values from that column on}."""
    values, masks = np.zeros((len(motors), 28)), np.zeros((len(motors), 28), bool)
    for row, motor in enumerate(motors):
        for name, numbers in motor.items():
            start = next(i for i, column in enumerate(COLUMNS) if column.startswith(name))
            values[row, start : start + len(numbers)] = numbers
            masks[row, start : start + len(numbers)] = True
    return values, masks


def scored(predicted, true):
    values, masks = table(*predicted)
    return attribute_metrics(np.where(masks, values, 99), *table(*true))


def motors(types, counts, *rows):
    return Motors(
        ["0"] * len(rows), [None] * len(rows), np.array(types), np.array(counts), *table(*rows)
    )


def test_sre_is_a_mean_over_motors_of_their_own_means():
    true = [{"bottom": (8, 1, 4, 5)}, {"bottom": (5, 2, 4)}]
    predicted = [{"bottom": (8.8, 0.9, 4, 6)}, {"bottom": (5, 2, 1.6)}]
    # (10 + 10 + 0 + 20) / 4 = 10, and (0 + 0 + 60) / 3 = 20
    assert scored(predicted, true)["sre"] == pytest.approx(15)


def test_gle_is_a_mean_over_all_valid_gears():
    true = [{"lower_gear_x": (0, 0, 0, 1, 1, 1)}, {"lower_gear_x": (2, 2, 2)}]
    predicted = [{"lower_gear_x": (3, 12, 4, 1, 3, 1)}, {"lower_gear_x": (2, 2, -1)}]
    metrics = scored(predicted, true)
    assert metrics["gle_xyz"] == pytest.approx((13 + 2 + 3) / 3)
    assert metrics["gle_xz"] == pytest.approx((5 + 0 + 3) / 3)


def test_sle_goes_slot_by_slot():
    true = [{"screw_1": (0, 0, 0, 6, 0, 8)}, {"screw_3": (1, 1, 1)}]
    predicted = [{"screw_1": (6, 0, 8, 0, 0, 0)}, {"screw_3": (1, 5, 1)}]  # the first two swapped
    metrics = scored(predicted, true)
    assert metrics["sle_xyz"] == pytest.approx((10 + 10 + 4) / 3)
    assert metrics["sle_xz"] == pytest.approx(20 / 3)
    assert metrics["sre"] is None


def test_mre_counts_a_valid_zero():
    true = [{"rotation": (0, 0, 0)}, {"rotation": (10, -2, 1)}]
    predicted = [{"rotation": (1, -2, 3)}, {"rotation": (7, 1, 1)}]
    assert scored(predicted, true)["mre"] == pytest.approx((1 + 2 + 3 + 3 + 3 + 0) / 6)


def test_iou_is_of_the_whole_split():
    first = confusion_of(np.array([0, 0, 0, 1, 5, 5]), np.array([0, 0, 1, 1, 5, 6]))
    second = confusion_of(np.array([0, 6, 6, 6]), np.array([0, 6, 6, 0]))
    metrics = segmentation_metrics(first + second)
    # background 3/5, cover 1/2, side screw 1/2, cover screw 2/4; three classes do not occur
    assert metrics["iou_background"] == pytest.approx(60)
    assert metrics["iou_connector"] is None
    assert metrics["miou"] == pytest.approx((60 + 50 + 50 + 50) / 4)
    assert metrics["screw_iou"] == pytest.approx(100 * (1 + 2) / (2 + 4))


def test_an_inner_class_is_listed_but_not_averaged():
    metrics = segmentation_metrics(confusion_of(np.array([1, 9, 9]), np.array([1, 1, 9])))
    assert (metrics["miou"], metrics["iou_lower_gear"]) == (50, 50)


def test_accuracies():
    truth = motors([0, 1, 2, 3], [3, 4, 5, 3], {}, {}, {}, {})
    guess = Predictions(np.array([0, 1, 2, 0]), np.array([3, 3, 3, 4]), truth.values, None)
    metrics = all_metrics(guess, truth)
    assert (metrics["type_accuracy"], metrics["screw_count_accuracy"]) == (75, 25)


def test_an_interval_is_that_of_the_binomial():
    truth = motors([0] * 400, [3] * 400, *[{}] * 400)
    guess = Predictions(np.arange(400) % 5 // 4, None, None, None)  # 80% are right
    half = 1.96 * np.sqrt(80 * 20 / 400)
    assert intervals(400, lambda rows: all_metrics(guess.take(rows), truth.take(rows))) == {
        "type_accuracy": pytest.approx([80 - half, 80 + half], abs=0.5)
    }


def test_the_baseline_is_the_mean_per_type_and_screw_count():
    train = motors([0, 0, 0, 1], [3, 3, 4, 3], *({"bottom": (length,)} for length in (6, 7, 11, 4)))
    test = motors([0, 0, 0, 2], [3, 4, 5, 3], {}, {}, {}, {})
    guess = baseline(train, test, np.ones((4, 11, 11), int))
    assert guess.values[:, 0].tolist() == [6.5, 11, 8, 7]  # its group, then its type, then all
    assert (set(guess.types), set(guess.screw_counts)) == ({0}, {3})
    assert guess.confusions[..., 0].sum() == guess.confusions.sum() == 4 * 11 * 11


def test_the_baseline_of_the_published_table_is_the_published_one():
    values, masks = (
        np.array([row[1:] for row in csv.reader(path.read_text().splitlines())][1:], float)
        for path in map(shared, ("data/published/motor_attr.csv", "data/published/attr_mask.csv"))
    )
    every = Motors([], [], *values[:, :2].T.astype(int), values[:, 2:], masks > 0)
    metrics = attribute_metrics(baseline_values(every, every), every.values, every.masks)
    found = [metrics[name] for name in ("sre", "gle_xyz", "mre", "sle_xyz")]
    assert found == pytest.approx([13.6, 0.617, 4.18, 0.981], rel=0.03)

"""The data, the recipe and the validation of a classifier's run."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...config import ShapeTraining
from ...data.view_sets import class_key, is_view_set, objects_in
from ...data.views import Views
from ...errors import InputError
from ..base import Training, Validation
from .recipe import ShapeRecipe
from .scoring import score, some_rows

_MOST_VALIDATED = 4000  # views, so that validation stays a small part of the time
_SHOWN = ("top1", "class_mean", "top3", "all_views", "direction_near")


def training(data: Sequence[Path], config: ShapeTraining, checkpoint: Path | None) -> Training:
    """Classes of the same name in several sets are one."""
    if len(set(map(is_view_set, data))) > 1:
        raise InputError("give data= either sets of views or data sets of motors, not both")
    train, val = ([o for folder in data for o in objects_in(folder, s)] for s in ("train", "val"))
    classes = sorted({class_key(each.label): each.label for each in train + val}.values())
    if len(classes) < 2:
        raise InputError(f"{data[0]} has only the class {classes[0]}; a classifier needs two")
    views, held_out = Views(train, classes), Views(val, classes)
    recipe, rows = ShapeRecipe(views, config), some_rows(held_out, _MOST_VALIDATED)

    def validate() -> Validation:
        scored = score(recipe.network, held_out, rows)
        metrics, chances = scored.metrics(), scored.probabilities
        # The true class's chance decides between networks with the same accuracy.
        truth = chances[np.arange(len(rows)), scored.labels].mean()
        accuracy = metrics["class_mean"] or 0
        return Validation(1 - accuracy / 100 - 1e-3 * float(truth), metrics, _SHOWN)

    summary = f"{len(views)} views of {len(train)} objects in {len(classes)} classes"
    summary += f", and {len(val)} objects for validation"
    return Training(recipe, validate, views.fingerprint() + held_out.fingerprint(), summary)

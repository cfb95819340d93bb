"""Train on two processes. Each notes what it drew and scored, and its last weights."""

import json
import os
import sys
from pathlib import Path

from synmotor_ml.tasks.dgcnn.recipe import DgcnnRecipe
from synmotor_ml.train import train

data, out, *flags = sys.argv[1:]
notes, recipes = {"drawn": [], "validated": []}, set()
draw, validate = DgcnnRecipe.__getitem__, DgcnnRecipe.for_validation


def noted_draw(recipe, which):
    notes["drawn"].append(which)
    recipes.add(recipe)
    return draw(recipe, which)


def noted_validation(recipe, cloud, row):
    notes["validated"].append(row)
    return validate(recipe, cloud, row)


DgcnnRecipe.__getitem__, DgcnnRecipe.for_validation = noted_draw, noted_validation
train([data] * 3, Path(out) / "run", [*flags, "devices=2", "device=cpu"])
notes["weights"] = [weight.sum().item() for weight in recipes.pop().network.parameters()]
(Path(out) / f"{os.environ['LOCAL_RANK']}.json").write_text(json.dumps(notes))

"""The data, the recipe and the validation of a run on images."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import reduce
from operator import add
from pathlib import Path

from ...config import PhotonetTraining, TrainConfig, YoloTraining
from ...data.motors import Motors
from ...data.sampling import evenly
from ...data.shots import image_splits
from ...errors import InputError
from ..base import Training, Validation
from ..photonet.network import Photonet
from ..photonet.recipe import PhotonetRecipe
from ..runs import SHIPPED_FOR_PHOTOS, load_network
from ..yolo import library
from ..yolo.network import Yolo
from ..yolo.recipe import YoloRecipe
from .base import PhotoRecipe
from .scoring import Scored, misses

_MOST_VALIDATED = 200  # images, so that validation stays a small part of the time
_SHOWN = ("map50", "map50_95", "miou", "screw_iou", "type_accuracy", "drive_accuracy")


def _recipe(train: Motors, config: TrainConfig, checkpoint: Path | None) -> PhotoRecipe:
    model = asdict(config.model)
    if isinstance(config, YoloTraining):
        pretrained = model.pop("pretrained")  # a path is no part of a checkpoint
        network = Yolo(model)
        if pretrained:
            file = None if pretrained is True else Path(pretrained).expanduser()
            library.load_pretrained(network.model, model["architecture"], file)
        return YoloRecipe(train, config, network)
    assert isinstance(config, PhotonetTraining)
    if not (checkpoint or config.fine_tune):
        return PhotonetRecipe(train, config, Photonet(model))
    if not isinstance(start := load_network(checkpoint or SHIPPED_FOR_PHOTOS), Photonet):
        raise InputError("photonet can be fine-tuned only from a checkpoint of photonet")
    return PhotonetRecipe(train, config, start)


def training(data: Sequence[Path], config: TrainConfig, checkpoint: Path | None) -> Training:
    sets = [image_splits(folder, ("train", "val")) for folder in data]
    train, val = (reduce(add, (each[name] for each in sets)) for name in ("train", "val"))
    # A small set is drawn more often than its size gives, or the large one would drown it.
    most = max(len(each["train"]) for each in sets)
    drawn = reduce(
        add, (s["train"] for s in sets for _ in range(round((most / len(s["train"])) ** 0.5)))
    )
    val, recipe = val.take(evenly(len(val), _MOST_VALIDATED)), _recipe(drawn, config, checkpoint)

    def validate() -> Validation:
        metrics = Scored(recipe.network, val).metrics()
        return Validation(misses(metrics), metrics, [name for name in _SHOWN if name in metrics])

    summary = f"{len(train)} images, and {len(val)} for validation"
    return Training(recipe, validate, train.fingerprint() + val.fingerprint(), summary)

"""The data, the recipe and the validation of a run on motors."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from pathlib import Path

from ...baseline import baseline_values
from ...config import DgcnnTraining, FusionnetTraining, MotornetTraining, TrainConfig
from ...data.crops import Crops
from ...data.layouts import read_splits
from ...data.motors import Motors
from ...data.sampling import evenly
from ...data.shots import require_images
from ...errors import InputError
from ...metrics import ERRORS, PERCENTAGES, all_metrics, attribute_metrics, selection_score
from ..base import Training, Validation
from ..dgcnn.recipe import DgcnnRecipe
from ..fusionnet.network import Fusionnet
from ..fusionnet.recipe import FusionnetRecipe
from ..motornet.network import Motornet
from ..motornet.recipe import MotornetRecipe
from ..photonet.network import Photonet
from ..runs import SHIPPED, SHIPPED_FOR_PHOTOS, load_network, network_of
from .base import MotorRecipe
from .inference import predict_crops

_MOST_VALIDATED = 200  # scans, so that validation stays a small part of the time


def _splits(folders: Sequence[Path], unit: str) -> tuple[Motors, Motors]:
    sets = [read_splits(folder, ("train", "val"), unit) for folder in folders]
    if len(sets) > 1 and any(each["train"].unit for each in sets):
        raise InputError("your own scans are trained on alone: give data= once")
    train, val = (reduce(add, (each[name] for each in sets)) for name in ("train", "val"))
    return train, val.take(evenly(len(val), _MOST_VALIDATED))


def _fusionnet(checkpoint: Path | None) -> Fusionnet:
    given = load_network(checkpoint or SHIPPED)
    if isinstance(given, Fusionnet):
        return given
    if isinstance(given, Motornet):
        return Fusionnet.joining(given, network_of(SHIPPED_FOR_PHOTOS, Photonet))
    if isinstance(given, Photonet):
        return Fusionnet.joining(network_of(SHIPPED, Motornet), given)
    raise InputError("fusionnet starts from a checkpoint of motornet, photonet or fusionnet")


def _recipe(crops: Crops, config: TrainConfig, checkpoint: Path | None) -> MotorRecipe:
    if isinstance(config, DgcnnTraining):
        return DgcnnRecipe(crops, config)
    if isinstance(config, FusionnetTraining):
        return FusionnetRecipe(crops, config, _fusionnet(checkpoint))
    assert isinstance(config, MotornetTraining)
    if not (checkpoint or config.fine_tune):
        return MotornetRecipe(crops, config, None)
    if type(start := load_network(checkpoint or SHIPPED)) is not Motornet:
        raise InputError("motornet can be fine-tuned only from a checkpoint of motornet")
    return MotornetRecipe(crops, config, start)


def training(data: Sequence[Path], config: TrainConfig, checkpoint: Path | None) -> Training:
    train, val = _splits(data, config.unit)
    if isinstance(config, FusionnetTraining):
        require_images(train, val)
    crops, validation = Crops(train), Crops(val)
    recipe = _recipe(crops, config, checkpoint)
    baseline = attribute_metrics(baseline_values(train, val), val.values, val.masks)

    def validate() -> Validation:
        metrics = all_metrics(predict_crops(recipe.network, validation, recipe.for_validation), val)
        return Validation(selection_score(metrics, baseline), metrics, PERCENTAGES + ERRORS)

    summary = f"{len(train)} scans, and {len(val)} for validation"
    return Training(recipe, validate, train.fingerprint() + val.fingerprint(), summary)

"""Set up one training run, and run it to the end of its budget."""

import logging
import os
import warnings
from collections.abc import Sequence
from functools import reduce
from operator import add
from pathlib import Path

import lightning
import numpy as np
from lightning.pytorch.loggers import TensorBoardLogger
from torch_geometric.loader import DataListLoader

from ..baseline import baseline_values
from ..config import DgcnnTraining, MotornetTraining, TrainConfig
from ..data.crops import Crops, Draws
from ..data.layouts import read_splits
from ..data.motors import Motors
from ..errors import InputError
from ..metrics import attribute_metrics
from ..runtime import choose_device, keep_freed_memory
from .base import Recipe
from .dgcnn.recipe import DgcnnRecipe
from .loop import Loop, State
from .motornet.network import Motornet
from .motornet.recipe import MotornetRecipe
from .runs import BEST, LAST, SHIPPED, claimed, load_network, save_best

_MOST_VALIDATED = 200  # scans, so that validation stays a small part of the time


def _splits(folders: Sequence[Path], unit: str) -> tuple[Motors, Motors]:
    sets = [read_splits(folder, ("train", "val"), unit) for folder in folders]
    if len(sets) > 1 and any(each["train"].unit for each in sets):
        raise InputError("your own scans are trained on alone: give data= once")
    train, val = (reduce(add, (each[name] for each in sets)) for name in ("train", "val"))
    return train, val.take(
        np.unique(np.linspace(0, len(val) - 1, _MOST_VALIDATED).round().astype(int))
    )


def _recipe(crops: Crops, config: TrainConfig, checkpoint: Path | None) -> Recipe:
    if isinstance(config, DgcnnTraining) and not checkpoint:
        return DgcnnRecipe(crops, config)
    if isinstance(config, MotornetTraining):
        if not (checkpoint or config.fine_tune):
            return MotornetRecipe(crops, config, None)
        if isinstance(start := load_network(checkpoint or SHIPPED), Motornet):
            return MotornetRecipe(crops, config, start)
    raise InputError("only motornet can be fine-tuned, from a checkpoint of motornet")


def _loader(recipe: Recipe, crops: int, device: str, state: State) -> DataListLoader:
    config, workers = recipe.config, recipe.config.workers
    if workers is None:  # on a CPU they would only take cores from the training
        workers = 0 if device == "cpu" else min(8, (os.cpu_count() or 1) - 1)
    samples = recipe.steps_per_epoch * config.batch_size
    return DataListLoader(
        recipe,
        config.batch_size,
        sampler=Draws(crops, samples, lambda: [config.seed, state.steps]),
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device == "cuda",
    )


def _trainer(run: Path, device: str, steps: int) -> lightning.Trainer:
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    for expected in "does not have many workers", "ended before the epoch ended", "in eval mode":
        warnings.filterwarnings("ignore", f".*{expected}")
    return lightning.Trainer(
        accelerator=device,
        devices=1,
        max_epochs=-1,  # the loop stops it, by its budget
        logger=TensorBoardLogger(run, name="", version="curves", default_hp_metric=False),
        log_every_n_steps=min(20, steps),
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def fit(data: Sequence[Path], run: Path, config: TrainConfig, checkpoint: Path | None) -> None:
    """The test split is not read."""
    train, val = _splits(data, config.unit)
    device, crops, validation = choose_device(config.device), Crops(train), Crops(val)
    lightning.seed_everything(config.seed, verbose=False)
    recipe, fingerprint = (
        _recipe(crops, config, checkpoint),
        train.fingerprint() + val.fingerprint(),
    )
    with claimed(run, config, fingerprint) as stored:
        state = State(**stored["state"]) if stored else State()
        if stored and state.last_is_best:  # a kill may have come between the two checkpoints
            save_best(run, stored)
        if state.used(config, recipe.steps_per_epoch) >= 1:
            print(f"{run} has used its budget; raise max_minutes or epochs to train on")
            return
        keep_freed_memory()
        baseline = attribute_metrics(baseline_values(train, val), val.values, val.masks)
        loop = Loop(recipe, validation, baseline, run, fingerprint, state)
        verb = f"Resuming at step {state.steps}" if stored else f"Training {config.model.name}"
        print(f"{verb} on {device}: {len(train)} scans, and {len(val)} for validation", flush=True)
        loader, last = _loader(recipe, len(crops), device, state), run / LAST if stored else None
        _trainer(run, device, recipe.steps_per_epoch).fit(
            loop, loader, ckpt_path=last, weights_only=True
        )
    print(f"The checkpoint that did best on validation is {run / BEST}")

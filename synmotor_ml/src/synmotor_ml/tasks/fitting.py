"""Set up one training run, and run it to the end of its budget."""

import logging
import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import lightning
from lightning.pytorch.loggers import TensorBoardLogger
from torch_geometric.loader import DataListLoader

from ..config import TrainConfig
from ..data.sampling import Draws
from ..runtime import choose_device, keep_freed_memory
from .base import Recipe
from .families import family_of
from .loop import Loop, State
from .runs import BEST, LAST, claimed, save_best


def _loader(recipe: Recipe, device: str, state: State) -> DataListLoader:
    config, workers = recipe.config, recipe.config.workers
    if workers is None:  # on a CPU they would only take cores from the training
        workers = 0 if device == "cpu" else min(8, (os.cpu_count() or 1) - 1)
    samples = recipe.steps_per_epoch * config.batch_size
    return DataListLoader(
        recipe,
        config.batch_size,
        sampler=Draws(recipe.rows, samples, lambda: [config.seed, state.steps]),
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
    device = choose_device(config.device)
    lightning.seed_everything(config.seed, verbose=False)
    training = family_of(config.model.name).training(data, config, checkpoint)
    recipe = training.recipe
    with claimed(run, config, training.fingerprint) as stored:
        state = State(**stored["state"]) if stored else State()
        if stored and state.last_is_best:  # a kill may have come between the two checkpoints
            save_best(run, stored)
        if state.used(config, recipe.steps_per_epoch) >= 1:
            print(f"{run} has used its budget; raise max_minutes or epochs to train on")
            return
        keep_freed_memory()
        loop = Loop(training, run, state)
        verb = f"Resuming at step {state.steps}" if stored else f"Training {config.model.name}"
        print(f"{verb} on {device}: {training.summary}", flush=True)
        loader, last = _loader(recipe, device, state), run / LAST if stored else None
        _trainer(run, device, recipe.steps_per_epoch).fit(
            loop, loader, ckpt_path=last, weights_only=True
        )
    print(f"The checkpoint that did best on validation is {run / BEST}")

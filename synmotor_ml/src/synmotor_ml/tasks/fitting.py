"""Set up one training run, and run it to the end of its budget."""

import logging
import math
import os
import warnings
from pathlib import Path

import lightning
from lightning.pytorch.loggers import TensorBoardLogger
from torch_geometric.loader import DataLoader

from ..baseline import baseline_values
from ..config import TrainConfig
from ..data.crops import Crops, Draws, TrainingSamples
from ..data.layouts import read_splits
from ..metrics import attribute_metrics
from ..runtime import choose_device, keep_freed_memory
from .multitask import MultiTask, State
from .network import Network
from .runs import BEST, LAST, claimed, save_best


def _loader(crops: Crops, config: TrainConfig, steps: int, device: str, state: State) -> DataLoader:
    workers = config.workers
    if workers is None:  # on a CPU they would only take cores from the training
        workers = 0 if device == "cpu" else min(8, (os.cpu_count() or 1) - 1)
    return DataLoader(
        TrainingSamples(crops, config.points, config.roll_deg),
        config.batch_size,
        sampler=Draws(len(crops), steps * config.batch_size, lambda: [config.seed, state.steps]),
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device == "cuda",
    )


def _trainer(run: Path, device: str, steps: int) -> lightning.Trainer:
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    for expected in "does not have many workers", "ended before the epoch ended":
        warnings.filterwarnings("ignore", f".*{expected}")
    return lightning.Trainer(
        accelerator=device,
        devices=1,
        max_epochs=-1,  # the task stops it, by its budget
        logger=TensorBoardLogger(run, name="", version="curves", default_hp_metric=False),
        log_every_n_steps=min(20, steps),
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def fit(data: Path, run: Path, config: TrainConfig) -> None:
    """The test split is not read."""
    train, val = read_splits(data, ("train", "val")).values()
    device, crops, validation = choose_device(config.device), Crops(train), Crops(val)
    covering = math.ceil(crops.total_points / config.points / config.batch_size)
    steps, fingerprint = config.steps_per_epoch or covering, train.fingerprint() + val.fingerprint()
    with claimed(run, config, fingerprint) as stored:
        state = State(**stored["state"]) if stored else State()
        if stored and state.last_is_best:  # a kill may have come between the two checkpoints
            save_best(run, stored)
        if state.used(config, steps) >= 1:
            print(f"{run} has used its budget; raise max_minutes or epochs to train on")
            return
        keep_freed_memory()
        lightning.seed_everything(config.seed, verbose=False)
        network = Network.for_data(train, crops.classes, config.model, config.points)
        baseline = attribute_metrics(baseline_values(train, val), val.values, val.masks)
        task = MultiTask(network, config, validation, baseline, run, fingerprint, steps, state)
        verb = f"Resuming at step {state.steps}" if stored else "Training"
        print(
            f"{verb} on {device}: {len(train)} scans, {len(val)} more for validation, "
            f"samples of {config.points} points, k = {config.model.k}",
            flush=True,
        )
        loader, last = _loader(crops, config, steps, device, state), run / LAST if stored else None
        _trainer(run, device, steps).fit(task, loader, ckpt_path=last, weights_only=True)
    print(f"The checkpoint that did best on validation is {run / BEST}")

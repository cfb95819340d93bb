"""Set up one training run, and run it to the end of its budget."""

import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import lightning
from lightning.pytorch.loggers import TensorBoardLogger
from lightning.pytorch.plugins.io import TorchCheckpointIO
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch_geometric.loader import DataListLoader

from ..config import TrainConfig
from ..data.sampling import Draws
from ..runtime import choose_device, keep_freed_memory
from .base import Recipe
from .families import training_of
from .loop import Loop, State
from .runs import BEST, LAST, claimed, resumable, save_best, write_checkpoint


class _WholeCheckpoints(TorchCheckpointIO):
    """Lightning's own way goes through the system's temporary folder."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        write_checkpoint(checkpoint, Path(path))


def _quiet_when_left(worker: int) -> None:
    """A loader's process reports a broken connection if training is killed as it takes a batch."""
    report = sys.excepthook

    def unless_left(kind: type[BaseException], *rest: Any) -> None:
        if not issubclass(kind, ConnectionError | EOFError):
            report(kind, *rest)

    sys.excepthook = unless_left


def _loader(
    recipe: Recipe, device: str, state: State, trainer: lightning.Trainer
) -> DataListLoader:
    config, workers = recipe.config, recipe.config.workers
    if workers is None:  # on a CPU they would only take cores from the training
        cores = (os.cpu_count() or 1) // config.devices
        workers = 0 if device == "cpu" else max(min(8, cores - 1), 0)
    samples = recipe.steps_per_epoch * config.batch_size
    place = trainer.global_rank, trainer.world_size
    return DataListLoader(
        recipe,
        config.batch_size,
        sampler=Draws(recipe.rows, samples, lambda: [config.seed, state.steps], *place),
        num_workers=workers,
        persistent_workers=workers > 0,
        worker_init_fn=_quiet_when_left,
        pin_memory=device == "cuda",
    )


def _trainer(run: Path, device: str, steps: int, config: TrainConfig) -> lightning.Trainer:
    logging.getLogger("lightning.pytorch").setLevel(logging.WARNING)
    for expected in (
        "does not have many workers",
        "ended before the epoch ended",
        "in eval mode",
        "find_unused",
        "sync_dist=True",  # the first process alone validates
    ):
        warnings.filterwarnings("ignore", f".*{expected}")
    return lightning.Trainer(
        accelerator=device,
        devices=config.devices,
        num_nodes=config.nodes,
        # An update may leave some heads out.
        strategy="ddp_find_unused_parameters_true" if config.devices * config.nodes > 1 else "auto",
        use_distributed_sampler=False,  # ours shares out the draws itself
        max_epochs=-1,  # the loop stops it, by its budget
        logger=TensorBoardLogger(run, name="", version="curves", default_hp_metric=False),
        log_every_n_steps=min(20, steps),
        plugins=[_WholeCheckpoints()],
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


def fit(data: Sequence[Path], run: Path, config: TrainConfig, checkpoint: Path | None) -> None:
    """The test split is not read."""
    device = choose_device(config.device, config.devices)
    lightning.seed_everything(config.seed, verbose=False)
    training = training_of(config.model.name)(data, config, checkpoint)
    recipe = training.recipe
    trainer = _trainer(run, device, recipe.steps_per_epoch, config)
    # Of several processes, the first alone holds the folder and speaks.
    first, claim = trainer.is_global_zero, (run, config, training.fingerprint)
    say = print if first else lambda *words, **how: None
    with claimed(*claim) if first else nullcontext(resumable(*claim)) as stored:
        state = State(**stored["state"]) if stored else State()
        if first and stored and state.last_is_best:  # a kill may have come between the checkpoints
            save_best(run, stored)
        if state.used(config, recipe.steps_per_epoch) >= 1:
            say(f"{run} has used its budget; raise max_minutes or epochs to train on")
            return
        keep_freed_memory()
        verb = f"Resuming at step {state.steps}" if stored else f"Training {config.model.name}"
        say(f"{verb} on {device}: {training.summary}", flush=True)
        loader, last = _loader(recipe, device, state, trainer), run / LAST if stored else None
        try:
            with (loop := Loop(training, run, state)).ctrl_c.held_back():
                trainer.fit(loop, loader, ckpt_path=last, weights_only=True)
        except SIGTERMException:  # it would end the program as if the run were complete
            raise SystemExit(128 + signal.SIGTERM) from None
    say(f"The checkpoint that did best on validation is {run / BEST}")

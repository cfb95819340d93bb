"""The training loop of every model: a budget, a learning rate, validation and checkpoints."""

import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import lightning
import torch
from torch_geometric.data import Data
from tqdm import tqdm

from ..config import TrainConfig
from ..errors import InputError
from ..runtime import autocast
from .base import Training
from .interrupts import CtrlC
from .runs import LAST, network_entries, save_best

_DIVERGED = "training diverged; try another run= with a lower learning_rate"


@dataclass
class State:
    """What a resumed run takes over, besides weights and optimiser."""

    seconds: float = 0.0
    steps: int = 0
    best_score: float = math.inf
    last_is_best: bool = False

    def used(self, config: TrainConfig, steps_per_epoch: int) -> float:
        """The share of the budget that is spent: of the time or the epochs, whichever is more."""
        return max(
            self.seconds / 60 / (config.max_minutes or math.inf),
            self.steps / steps_per_epoch / (config.epochs or math.inf),
        )


class Loop(lightning.LightningModule):
    def __init__(self, training: Training, run: Path, state: State) -> None:
        super().__init__()
        self.automatic_optimization = False  # a step may have several updates
        self.recipe, self.validate = training.recipe, training.validate
        self.network, self.config = self.recipe.network, self.recipe.config
        self.run, self.data, self.state = run, training.fingerprint, state
        self.ctrl_c = CtrlC()

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return self.recipe.optimisers()

    def _used(self) -> float:
        # By the first process's clock, so that all take the same steps.
        self.state.seconds = self.trainer.strategy.broadcast(time.monotonic() - self._started)
        return min(self.state.used(self.config, self.recipe.steps_per_epoch), 1)

    def on_train_start(self) -> None:
        self._started = time.monotonic() - self.state.seconds
        self._bar = tqdm(
            total=100, initial=100 * self._used(), desc="training",
            disable=None if self.trainer.is_global_zero else True,
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
        )  # fmt: skip

    def on_train_epoch_start(self) -> None:
        self._waited, self._epoch_started = 0.0, time.monotonic()
        self._waiting_since = self._epoch_started

    def on_train_batch_start(self, batch: list[Data], batch_idx: int) -> None:
        # Dropout then does not depend on whether the run was resumed.
        stream = self.config.seed * 1_000_003 + self.global_rank * 998_244_353
        torch.manual_seed(stream + self.state.steps)
        first, last = self.config.learning_rate, self.config.final_learning_rate
        rate = (
            last + (first - last) * (1 + math.cos(math.pi * self.recipe.progress(self._used()))) / 2
        )
        rate *= min((self.state.steps + 1) / (self.config.warm_up_steps + 1), 1)
        for optimiser in self.trainer.optimizers:
            for group in optimiser.param_groups:
                group["lr"] = rate
        self.log("learning_rate", rate, batch_size=1)
        self._waited += time.monotonic() - self._waiting_since

    def training_step(self, batch: list[Data], batch_idx: int) -> None:
        updates = self.recipe.updates(batch, self._used())
        while True:
            with autocast(self.device.type, self.config.precision):
                if (update := next(updates, None)) is None:
                    return
            loss, parts = update
            if not loss.isfinite():
                raise InputError(_DIVERGED)
            self.zero_grad()
            self.manual_backward(loss)
            if self.config.largest_gradient:
                torch.nn.utils.clip_grad_norm_(self.parameters(), self.config.largest_gradient)
            for optimiser in self.trainer.optimizers:
                optimiser.step()
            self.log_dict({f"loss/{name}": part for name, part in parts.items()}, batch_size=1)

    def on_train_batch_end(self, outputs: Any, batch: list[Data], batch_idx: int) -> None:
        self.ctrl_c.check()
        self.state.steps += 1
        self.trainer.should_stop = self._used() >= 1
        self._bar.update(100 * self._used() - self._bar.n)
        self._waiting_since = time.monotonic()

    def on_train_epoch_end(self) -> None:
        waited = self._waited / (time.monotonic() - self._epoch_started)
        first = self.trainer.is_global_zero
        self.network.eval()
        with self.ctrl_c.let_through(), autocast(self.device.type, self.config.precision):
            # One process scores them all, so no sample is padded in or counted twice.
            validation: Any = self.validate() if first else None
        self.network.train()
        score, metrics, headline = self.trainer.strategy.broadcast(validation)
        if not math.isfinite(score):
            raise InputError(_DIVERGED)
        logged = {f"val/{k}": v for k, v in (metrics | {"score": score}).items() if v is not None}
        self.log_dict(logged | {"loading_share": waited}, rank_zero_only=True)
        self.trainer.should_stop = self._used() >= 1
        best = self.state.last_is_best = score < self.state.best_score
        self.state.best_score = min(score, self.state.best_score)
        self.trainer.save_checkpoint(self.run / LAST, weights_only=False)  # the first one writes
        if not first:
            return
        if best:
            save_best(self.run, network_entries(self.network))
        shown = "  ".join(f"{k} {metrics[k]:.3g}" for k in headline if metrics[k] is not None)
        when = f"step {self.state.steps}, {self.state.seconds / 60:.1f} min"
        tqdm.write(f"{when}: validation {shown}{'  (best)' if best else ''}")

    def on_train_end(self) -> None:
        self._bar.close()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint |= network_entries(self.network)
        checkpoint |= {
            "config": asdict(self.config),
            "data": self.data,
            "state": asdict(self.state),
        }

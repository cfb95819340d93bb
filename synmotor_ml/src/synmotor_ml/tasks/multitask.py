"""The paper's parallel scheme: one encoder, and the sum of the four losses."""

import math
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import lightning
import torch
from torch import Tensor
from torch_geometric.data import Batch
from tqdm import tqdm

from ..config import TrainConfig
from ..data.crops import Crops
from ..errors import InputError
from ..metrics import Metrics, all_metrics
from ..runtime import autocast
from .inference import predict_crops
from .network import Network
from .runs import LAST, network_entries, replacing, save_best

_ERRORS = ("sre", "gle_xyz", "sle_xyz", "mre")
_PERCENTAGES = ("miou", "type_accuracy", "screw_count_accuracy")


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


def selection_score(metrics: Metrics, baseline: Metrics) -> float:
    """Lower is better: the mean of the errors as shares of the baseline's, and of the misses."""
    terms = [1 - (metrics[name] or 0) / 100 for name in _PERCENTAGES]
    terms += [(metrics[name] or 0) / base for name in _ERRORS if (base := baseline[name])]
    return sum(terms) / len(terms)


class MultiTask(lightning.LightningModule):
    def __init__(
        self,
        network: Network,
        config: TrainConfig,
        validation: Crops,
        baseline: Metrics,
        run: Path,
        data: str,
        steps_per_epoch: int,
        state: State,
    ) -> None:
        super().__init__()
        self.network, self.config, self.validation, self.baseline = (
            network,
            config,
            validation,
            baseline,
        )
        self.run, self.data, self.steps_per_epoch, self.state = run, data, steps_per_epoch, state

    def configure_optimizers(self) -> torch.optim.Optimizer:
        config = self.config
        return torch.optim.AdamW(
            self.parameters(), config.learning_rate, weight_decay=config.weight_decay, fused=True
        )

    def _used(self) -> float:
        self.state.seconds = time.monotonic() - self._started
        return min(self.state.used(self.config, self.steps_per_epoch), 1)

    def on_train_start(self) -> None:
        self._started = time.monotonic() - self.state.seconds
        self._bar = tqdm(
            total=100, initial=100 * self._used(), desc="training", disable=None,
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
        )  # fmt: skip

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        # Dropout then does not depend on whether the run was resumed.
        torch.manual_seed(self.config.seed * 1_000_003 + self.state.steps)
        first, last = self.config.learning_rate, self.config.final_learning_rate
        rate = last + (first - last) * (1 + math.cos(math.pi * self._used())) / 2
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = rate
        self.log("learning_rate", rate, batch_size=1)

    def training_step(self, batch: Batch, batch_idx: int) -> Tensor:
        with autocast(self.device.type, self.config.precision):
            losses = self.network.losses(batch, self.config.label_smoothing)
        self.log_dict({f"loss/{k}": v for k, v in losses.items()}, batch_size=batch.num_graphs)
        return torch.stack(list(losses.values())).sum()

    def on_train_batch_end(self, outputs: Any, batch: Batch, batch_idx: int) -> None:
        self.state.steps += 1
        self.trainer.should_stop = self._used() >= 1
        self._bar.update(100 * self._used() - self._bar.n)

    def on_train_epoch_end(self) -> None:
        self.network.eval()
        with autocast(self.device.type, self.config.precision):
            predictions = predict_crops(
                self.network, self.validation, self.config.validation_samples
            )
        self.network.train()
        metrics = all_metrics(predictions, self.validation.motors)
        score = selection_score(metrics, self.baseline)
        if not math.isfinite(score):
            raise InputError("training diverged; try another run= with a lower learning_rate")
        self.log_dict(
            {f"val/{k}": v for k, v in (metrics | {"score": score}).items() if v is not None}
        )
        self.trainer.should_stop = self._used() >= 1
        best = self.state.last_is_best = score < self.state.best_score
        self.state.best_score = min(score, self.state.best_score)
        with replacing(self.run / LAST) as partial:
            self.trainer.save_checkpoint(partial, weights_only=False)
        if best:
            save_best(self.run, network_entries(self.network))
        shown = "  ".join(f"{k} {metrics[k] or 0:.3g}" for k in (*_PERCENTAGES, *_ERRORS))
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

"""A run's folder and its checkpoints."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import filelock
import torch
from omegaconf import OmegaConf

from ..config import MODELS, TrainConfig
from ..errors import InputError
from .base import Network
from .families import family_of

N = TypeVar("N", bound=Network)
CHECKPOINT_VERSION = 1
BEST, LAST, CONFIG = "best.ckpt", "last.ckpt", "config.yaml"
SHIPPED = Path(__file__).parents[1] / "motornet.ckpt"
SHIPPED_FOR_PHOTOS = SHIPPED.with_name("photonet.ckpt")
_LOCK = ".lock"
_CONFIG_MARK = "# synmotor-ml run\n"
# A resumed run may change these; any other change would make it a different experiment.
_FREE = {"max_minutes", "epochs", "device", "precision", "workers", "devices", "nodes"}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which then takes the place of `path`: a kill leaves one whole."""
    partial = path.with_name(f".partial-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_checkpoint(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} does not exist; train first, with run={path.parent}")
    with path.open("rb") as file:
        try:
            stored = torch.load(file, "cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, KeyError, IndexError):
            raise InputError(f"{path} is cut off, damaged, or no checkpoint") from None
    version = stored.get("synmotor_ml") if isinstance(stored, dict) else None
    if version is None:
        raise InputError(f"{path} is not a checkpoint of synmotor-ml")
    if version != CHECKPOINT_VERSION:
        raise InputError(f"{path} has format version {version}; upgrade synmotor-ml to read it")
    return dict(stored)


def network_entries(network: Network) -> dict[str, Any]:
    """What every checkpoint has, and `load_network` reads."""
    return {
        "synmotor_ml": CHECKPOINT_VERSION,
        "network": network.arguments,
        "weights": network.state_dict(),
    }


def write_checkpoint(checkpoint: dict[str, Any], path: Path) -> None:
    # Through memory, since torch reports a full disk as a fault of its own.
    torch.save(checkpoint, data := io.BytesIO())
    with replacing(path) as partial:
        partial.write_bytes(data.getbuffer())


def save_best(run: Path, checkpoint: dict[str, Any]) -> None:
    """Only the network: the optimiser's state would triple the size."""
    write_checkpoint({k: checkpoint[k] for k in ("synmotor_ml", "network", "weights")}, run / BEST)


def load_network(checkpoint: Path) -> Network:
    """From a checkpoint, or from a run's best one. It is on the CPU and ready to predict."""
    stored = read_checkpoint(checkpoint if checkpoint.is_file() else checkpoint / BEST)
    try:
        # A checkpoint names its network; it never names code to import.
        if (name := stored["network"]["model"]["name"]) not in MODELS:
            raise InputError(
                f"{checkpoint} is of a model called {name}; upgrade synmotor-ml to read it"
            )
        network = family_of(name).network(**stored["network"])
        network.load_state_dict(stored["weights"])
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{checkpoint} is damaged ({str(error).splitlines()[0]})") from None
    return network.eval()


def network_of(checkpoint: Path | str | Network, kind: type[N]) -> N:
    network = checkpoint if isinstance(checkpoint, Network) else load_network(Path(checkpoint))
    if not isinstance(network, kind):
        name = network.arguments["model"]["name"]
        raise InputError(f"a checkpoint of {name} is used through {MODELS[name].used_through}")
    return network


def _flat(config: dict[str, Any]) -> dict[str, Any]:
    nested = {f"model.{key}": value for key, value in config["model"].items()}
    return {key: value for key, value in config.items() if key != "model"} | nested


def resumable(run: Path, config: TrainConfig, data: str) -> dict[str, Any] | None:
    """The run's last checkpoint, if it has one. Raises unless the folder may be trained into."""
    if not (run / LAST).exists():
        marked = (run / CONFIG).is_file() and (run / CONFIG).read_bytes().startswith(
            _CONFIG_MARK.encode()
        )
        others = sorted({path.name for path in run.glob("*")} - {_LOCK, f".partial-{CONFIG}"})
        if others and not marked:
            raise InputError(f"{run} holds other files, such as {others[0]}; choose another run=")
        if BEST in others:
            raise InputError(
                f"{run} has a {BEST} but no {LAST} to resume from; choose another run="
            )
        return None
    stored = read_checkpoint(run / LAST)
    if stored["data"] != data:
        raise InputError(f"{run} was trained on other data; choose another run=")
    model = stored["config"]["model"]
    if model["name"] != config.model.name:
        raise InputError(f"{run} was trained with model={model['name']}; use it, or another run=")
    before = _flat(stored["config"] | {"model": asdict(type(config.model)(**model))})
    now = _flat(asdict(config))
    changed = [
        f"{k}={before[k]}, not {now[k]}" for k in before if k not in _FREE and before[k] != now[k]
    ]
    if changed:
        raise InputError(
            f"{run} was trained with {'; '.join(changed)}; use the same, or another run="
        )
    return stored


@contextmanager
def claimed(run: Path, config: TrainConfig, data: str) -> Iterator[dict[str, Any] | None]:
    """Hold the folder for training on the data of that fingerprint; yields its last checkpoint."""
    resumable(run, config, data)  # before the lock, so that a refused folder is not touched
    run.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(run / _LOCK, blocking=False):
            stored = resumable(run, config, data)
            with replacing(run / CONFIG) as partial:
                partial.write_text(_CONFIG_MARK + OmegaConf.to_yaml(asdict(config)), "utf-8")
            yield stored
    except filelock.Timeout:
        raise InputError(f"another training is running in {run}") from None

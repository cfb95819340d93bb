"""The commands' `key=value` arguments: Hydra composes them, and the schemas here check them."""

import difflib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from hydra import compose, initialize_config_module
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from .errors import InputError
from .schema import SPLITS

T = TypeVar("T")


def _between(low: float, high: float = math.inf) -> Any:
    limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
    return field(metadata={"check": (lambda v: v is None or low <= v <= high, limits)})


def _one_of(*choices: str) -> Any:
    return field(metadata={"check": (choices.__contains__, f"one of {', '.join(choices)}")})


@dataclass(kw_only=True)
class ModelConfig:
    name: str
    k: int = _between(1, 256)
    dropout: float = _between(0, 0.95)


@dataclass(kw_only=True)
class Hardware:
    device: str = _one_of("auto", "cuda", "mps", "cpu")
    precision: str = _one_of("auto", "float32", "bf16")


@dataclass(kw_only=True)
class TrainConfig(Hardware):
    model: ModelConfig
    seed: int = _between(0, 2**31 - 1)
    workers: int | None = _between(0, 256)
    max_minutes: float | None = _between(0.001, 1e6)
    epochs: int | None = _between(1)
    steps_per_epoch: int | None = _between(1, 1e6)
    points: int = _between(16, 32768)
    batch_size: int = _between(2, 1024)  # BatchNorm needs two
    validation_samples: int = _between(1, 1024)
    learning_rate: float = _between(1e-8, 1)
    final_learning_rate: float = _between(0, 1)
    weight_decay: float = _between(0, 1)
    label_smoothing: float = _between(0, 0.9)
    roll_deg: float = _between(0, 180)

    def check_together(self) -> None:
        if self.epochs is None and self.max_minutes is None:
            raise InputError("epochs and max_minutes are both null, so training would never end")
        if self.model.k > self.points:
            raise InputError(f"model.k is {self.model.k}, but a sample has {self.points} points")


@dataclass(kw_only=True)
class EvaluateConfig(Hardware):
    split: str = _one_of(*SPLITS)


def _check(config: Any, prefix: str = "") -> None:
    for declared in fields(config):
        value = getattr(config, declared.name)
        accepts, allowed = declared.metadata.get("check", (lambda _: True, ""))
        if is_dataclass(value):
            _check(value, f"{declared.name}.")
        elif not accepts(value):
            raise InputError(f"{prefix}{declared.name} must be {allowed}, not {value}")


def split_paths(arguments: Sequence[str], *keys: str) -> tuple[list[Path], list[str]]:
    """Take the paths out. They never pass through Hydra, whose grammar would read their text."""
    given = dict(argument.partition("=")[::2] for argument in arguments)
    for key in keys:
        if not given.get(key):
            typed = difflib.get_close_matches(key, given.keys() - set(keys), 1, 0.7)
            hint = f"; {typed[0]} is not a key" if typed else ""
            raise InputError(f"{key}=FOLDER is needed{hint}")
    rest = [argument for argument in arguments if argument.partition("=")[0] not in keys]
    return [Path(given[key]).expanduser() for key in keys], rest


def compose_config(name: str, schema: type[T], overrides: Sequence[str]) -> T:
    try:
        with initialize_config_module(f"{__package__}.configs", version_base="1.3"):
            composed = compose(name, list(overrides))
        config = cast(
            T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), composed))
        )
    except MissingConfigException as error:
        known = ", ".join(error.options or ())
        raise InputError(f"there is no {error.missing_cfg_file}; known: {known}") from None
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None
    except HydraException as error:
        first = str(error).splitlines()[0]
        if unknown := re.match(r"Could not override '(.*)'", first):
            raise InputError(f"unknown key {unknown[1]} (see --help)") from None
        raise InputError(f"cannot read {' '.join(overrides)} as key=value: {first}") from None
    _check(config)
    return config

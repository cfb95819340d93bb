"""The commands' `key=value` arguments: Hydra composes them, and the schemas check them."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, cast

from hydra import compose, initialize_config_module
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from .config import MODELS, TrainConfig
from .errors import InputError

T = TypeVar("T")
_MAY_BE_PATHS = ("depth", "intrinsics", "model.pretrained")


def _check(config: Any, prefix: str = "") -> None:
    for declared in fields(config):
        value = getattr(config, declared.name)
        accepts, allowed = declared.metadata.get("check", (lambda _: True, ""))
        if is_dataclass(value):
            _check(value, f"{declared.name}.")
        elif not accepts(value):
            raise InputError(f"{prefix}{declared.name} must be {allowed}, not {value}")


def split_paths(
    arguments: Sequence[str], needed: dict[str, str], optional: Sequence[str] = ()
) -> tuple[dict[str, list[Path]], list[str]]:
    """Take the paths out. They never pass through Hydra, whose grammar would read their text.

    `needed` says of each key what it takes.
    """
    pairs = [argument.partition("=")[::2] for argument in arguments]
    paths = {
        key: [Path(value).expanduser() for name, value in pairs if name == key and value]
        for key in (*needed, *optional)
    }
    for key, what in needed.items():
        if not paths[key]:
            typed = difflib.get_close_matches(key, dict(pairs).keys() - paths.keys(), 1, 0.7)
            hint = f"; {typed[0]} is not a key" if typed else ""
            raise InputError(f"{key}={what} is needed{hint}")
    return paths, [
        text for text, pair in zip(arguments, pairs, strict=True) if pair[0] not in paths
    ]


def _typed_paths(overrides: Sequence[str]) -> dict[str, str]:
    """Of the keys that take a path or another value."""
    pairs = dict(override.partition("=")[::2] for override in overrides)
    other = r"(?i)|true|false|null|\[.*\]|[-+.,\d ]+"
    return {k: v for k, v in pairs.items() if k in _MAY_BE_PATHS and not re.fullmatch(other, v)}


def compose_config(name: str, schema: type[T], overrides: Sequence[str]) -> T:
    paths = _typed_paths(overrides)
    overrides = [f"{key}=null" if (key := o.partition("=")[0]) in paths else o for o in overrides]
    try:
        with initialize_config_module(f"{__package__}.configs", version_base="1.3"):
            composed = compose(name, list(overrides))
        exact = MODELS.get(composed.model.name, schema) if schema is TrainConfig else schema
        config = cast(
            T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(exact), composed))
        )
    except MissingConfigException as error:
        missing, known = str(error.missing_cfg_file), ", ".join(error.options or ())
        if missing.startswith("recipe/"):
            model, preset = missing.removeprefix("recipe/").split("_", 1)
            raise InputError(f"{model} has no preset {preset}") from None
        raise InputError(f"there is no {missing}; known: {known}") from None
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None
    except (HydraException, ValueError) as error:
        first = str(error).splitlines()[0]
        if unknown := re.match(r"Could not override '(.*)'", first):
            raise InputError(f"unknown key {unknown[1]} (see --help)") from None
        raise InputError(f"cannot read {' '.join(overrides)} as key=value: {first}") from None
    for key, path in paths.items():
        *parents, last = key.split(".")
        setattr(reduce(getattr, parents, config), last, path)
    _check(config)
    return config

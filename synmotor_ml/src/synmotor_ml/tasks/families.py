"""From a model's name to its family's code. Each part is imported only when it is needed."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from ..config import MODELS, EvaluateConfig
from ..report import Evaluation
from .base import Family, Training


def _part(model: str, name: str) -> ModuleType:
    return import_module(f"{__package__}.{MODELS[model].family}.{name}")


def family_of(model: str) -> Family:
    family: Family = _part(model, "family").FAMILY
    return family


def training_of(model: str) -> Callable[[Sequence[Path], Any, Path | None], Training]:
    return _part(model, "training").training


def evaluation_of(model: str) -> Callable[[Any, Path, EvaluateConfig], Evaluation]:
    return _part(model, "evaluation").evaluation

"""From a model's name to its code, which is imported only when it is needed."""

from importlib import import_module

from ..config import MODELS
from .base import Family


def family_of(model: str) -> Family:
    family: Family = import_module(f"{__package__}.{MODELS[model].family}.family").FAMILY
    return family

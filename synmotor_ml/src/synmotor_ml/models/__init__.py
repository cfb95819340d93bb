"""Networks. A checkpoint names its network; it never names code to import."""

from typing import Any

from ..errors import InputError
from .dgcnn import DGCNN

MODELS = {"dgcnn": DGCNN}


def build_model(name: str, **arguments: Any) -> DGCNN:
    if name not in MODELS:
        raise InputError(f"there is no model called {name}; known: {', '.join(MODELS)}")
    return MODELS[name](**arguments)

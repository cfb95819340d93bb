"""All that touches ultralytics: its networks, its loss and its files of weights.

Its trainer and its predictor are not used, and with them go its analytics and its downloads.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import torch
from PIL import Image
from torch import Tensor, nn

from ...config import YOLO_ARCHITECTURE
from ...errors import InputError
from ...schema import CATEGORIES

WEIGHTS_URL = "https://github.com/ultralytics/assets/releases/download/v8.4.0"
_LEAST_FITTING = 0.9  # of the backbone's tensors


@cache
def _ultralytics() -> ModuleType:
    """As it is imported, it would write settings, look for a network, and patch other libraries."""
    quiet = {"YOLO_OFFLINE": "true", "YOLO_AUTOINSTALL": "false", "YOLO_VERBOSE": "false"}
    with (
        tempfile.TemporaryDirectory() as settings,
        patch.dict(os.environ, quiet | {"YOLO_CONFIG_DIR": settings}),
        patch.object(torch, "save", torch.save),
        patch.object(Image, "open", Image.open),
    ):
        try:
            import_module("ultralytics.nn.tasks")
        except ImportError as error:
            raise InputError(
                f"model=yolo needs ultralytics, which is under the AGPL ({error}); "
                'install it with: pip install "./synmotor_ml[yolo]"'
            ) from None
    return import_module("ultralytics")


def _parts(architecture: str) -> tuple[str, ...]:
    if not (named := re.fullmatch(YOLO_ARCHITECTURE, architecture)):
        raise ValueError(f"{architecture} is no architecture")
    return named.groups()


def detector(architecture: str) -> Any:
    """Without YOLO26's second head, which only spares it the suppression of double boxes."""
    library, (generation, scale) = _ultralytics(), _parts(architecture)
    path = next((library.utils.ROOT / "cfg" / "models").glob(f"*/{generation}.yaml"))
    layers = library.utils.YAML.load(path) | {"scale": scale, "end2end": False}
    model = library.nn.tasks.DetectionModel(layers, nc=len(CATEGORIES), verbose=False)
    model.args = library.utils.DEFAULT_CFG  # the loss takes its weights from here
    return model.to(memory_format=torch.channels_last)


def outputs(model: Any, images: Tensor) -> dict[str, Any]:
    """In float32: bf16 has too few digits for a pixel's place."""
    raw = model(images) if model.training else model(images)[1]
    shapes = [level[:1, :1].float() for level in raw["feats"]]
    return {"boxes": raw["boxes"].float(), "scores": raw["scores"].float(), "feats": shapes}


def boxes_and_scores(model: Any, raw: dict[str, Any]) -> tuple[Tensor, Tensor]:
    """[images, anchors, left, top, right and bottom] and [images, anchors, categories]"""
    tal = _ultralytics().utils.tal
    anchors, strides = tal.make_anchors(raw["feats"], model.stride)
    distances = model.model[-1].dfl(raw["boxes"]).mT
    return tal.dist2bbox(distances, anchors, xywh=False) * strides, raw["scores"].mT.sigmoid()


def criterion(model: Any) -> Callable[..., tuple[Tensor, dict[str, Tensor]]]:
    made: Callable[..., tuple[Tensor, dict[str, Tensor]]] = model.init_criterion()
    return made


def _downloaded(architecture: str) -> Path:
    generation, scale = _parts(architecture)
    name = f"{generation}{scale}{'u' * (generation == 'yolov5')}.pt"
    path = Path(torch.hub.get_dir()) / "checkpoints" / name
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            torch.hub.download_url_to_file(f"{WEIGHTS_URL}/{name}", str(path))
        except OSError as error:
            raise InputError(
                f"the pretrained weights cannot be downloaded from {WEIGHTS_URL}/{name} ({error}). "
                "Name the file with model.pretrained=FILE, or train from scratch with "
                "model.pretrained=false"
            ) from None
    return path


def _stored_weights(path: Path) -> dict[str, Tensor]:
    # Under a plain name, or ultralytics would rewrite the path and download what it then misses.
    with tempfile.TemporaryDirectory() as folder:
        plain = shutil.copyfile(path, Path(folder) / "weights.pt")
        try:
            stored, _ = _ultralytics().nn.tasks.torch_safe_load(plain, safe_only=True)
            return dict((stored.get("ema") or stored["model"]).state_dict())
        except (TypeError, LookupError, AttributeError, RuntimeError, ImportError, OSError):
            raise InputError(
                f"{path} is damaged, or holds more than a network of ultralytics 8"
            ) from None


def load_pretrained(model: Any, architecture: str, path: Path | None) -> None:
    """From that file, or else the published weights. The heads for other classes do not fit."""
    if path and not path.is_file():
        raise InputError(f"{path} does not exist; model.pretrained is true, false or a file")
    stored, own = _stored_weights(path := path or _downloaded(architecture)), model.state_dict()
    fitting = {
        name: of for name, of in stored.items() if name in own and own[name].shape == of.shape
    }
    backbone = [name for name in own if int(name.split(".")[1]) < len(model.yaml["backbone"])]
    if sum(name in fitting for name in backbone) < _LEAST_FITTING * len(backbone):
        raise InputError(f"{path} is not a {architecture}; name its model.architecture")
    model.load_state_dict(fitting, strict=False)


def convolutions(model: nn.Module) -> list[Tensor]:
    """The weights that mix channels and are followed by BatchNorm."""
    return [
        layer.weight
        for layer in model.modules()
        if isinstance(layer, nn.Conv2d)
        and layer.groups == 1
        and layer.bias is None
        and layer.weight.requires_grad
    ]

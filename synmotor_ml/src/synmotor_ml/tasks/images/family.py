"""YOLO and PhotoNet."""

from typing import Any

from ..base import Family
from ..photonet.network import Photonet
from ..yolo.network import Yolo
from .base import PhotoNetwork
from .photo_files import PhotoFiles


def _network(model: dict[str, Any]) -> PhotoNetwork:
    network: PhotoNetwork = {"yolo": Yolo, "photonet": Photonet}[model["name"]](model)
    return network


FAMILY = Family(_network, PhotoFiles)

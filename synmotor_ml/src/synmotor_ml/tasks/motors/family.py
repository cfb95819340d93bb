"""DGCNN and MotorNet."""

from typing import Any

from ...config import PredictConfig
from ...predictor import Predictor
from ..base import Family, FilePredictor
from ..cloud_files import CloudFiles
from ..dgcnn.network import Dgcnn
from ..motornet.network import Motornet
from .base import MotorNetwork
from .evaluation import evaluation
from .training import training


def _network(model: dict[str, Any], **more: Any) -> MotorNetwork:
    network: MotorNetwork = {"dgcnn": Dgcnn, "motornet": Motornet}[model["name"]](model, **more)
    return network


def _file_predictor(network: MotorNetwork, config: PredictConfig) -> FilePredictor:
    predictor, up = Predictor(network, config.device, config.precision), config.up_direction()
    return CloudFiles(
        lambda xyz: predictor.of_columns(xyz, config.unit, up),
        "type {type}, {cover_screws} cover screws",
    )


FAMILY = Family(_network, training, evaluation, _file_predictor)

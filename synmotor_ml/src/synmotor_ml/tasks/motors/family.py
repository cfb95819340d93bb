"""DGCNN, MotorNet and FusionNet."""

from typing import Any

from ...config import PredictConfig
from ...predictor import Predictor
from ..base import Family, FilePredictor
from ..cloud_files import MOTOR_HEADLINE, CloudFiles
from ..fusionnet.files import FusedFiles
from ..fusionnet.network import Fusionnet
from ..motornet.network import Motornet
from .base import MotorNetwork


def _network(model: dict[str, Any], **more: Any) -> MotorNetwork:
    if model["name"] == "dgcnn":
        from ..dgcnn.network import Dgcnn  # it alone needs PyG, which is slow to load

        return Dgcnn(model, **more)
    kinds = {"motornet": Motornet, "fusionnet": Fusionnet}
    network: MotorNetwork = kinds[model["name"]](model, **more)
    return network


def _file_predictor(network: MotorNetwork, config: PredictConfig) -> FilePredictor:
    if isinstance(network, Fusionnet):
        return FusedFiles(network, config)
    predictor, up = Predictor(network, config.device, config.precision), config.up_direction()
    return CloudFiles(lambda xyz: predictor.of_columns(xyz, config.unit, up), MOTOR_HEADLINE)


FAMILY = Family(_network, _file_predictor)

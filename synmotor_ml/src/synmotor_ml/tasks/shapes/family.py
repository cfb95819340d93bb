"""Par3DNet, PointNet and ViewNet."""

import numpy as np

from ...classifier import Classifier
from ...config import PredictConfig
from ..base import Family, FilePredictor
from ..cloud_files import CloudFiles
from .network import ShapeNetwork


def _file_predictor(network: ShapeNetwork, config: PredictConfig) -> FilePredictor:
    classify, up = Classifier(network, config.device, config.precision), config.up_direction()
    return CloudFiles(
        lambda xyz: classify(np.array(xyz).T, config.unit, up, config.sensor, config.background),
        "{class}",
    )


FAMILY = Family(ShapeNetwork, _file_predictor)

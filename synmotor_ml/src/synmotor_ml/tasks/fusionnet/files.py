"""From a photo's file and its depth to a labelled cloud, and a picture."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...config import PredictConfig
from ...data.camera import points_in_view
from ...data.photos import as_shown, open_image
from ...errors import InputError, about
from ...predictor import Predictor
from ..cloud_files import MOTOR_HEADLINE, CloudFiles, write_labelled
from ..images.photo_files import PhotoInput
from .network import Fusionnet


class FusedFiles(PhotoInput):
    writes = CloudFiles.writes

    def __init__(self, network: Fusionnet, config: PredictConfig) -> None:
        if not config.depth:
            raise InputError("fusionnet needs input=PHOTO depth=SCAN intrinsics=[fx,fy,cx,cy]")
        super().__init__(config)
        self.predictor = Predictor(network, config.device, config.precision)

    def __call__(self, source: Path, outputs: Sequence[Path]) -> dict[str, Any]:
        photo, depth = open_image(source), self.depth_of(source)
        assert depth is not None
        with about(source):
            xyz, matrix = points_in_view(photo, depth, self.intrinsics)
            result = self.predictor.of_columns(xyz, self.unit, None, (as_shown(photo), matrix))
        return write_labelled(xyz, result, outputs)

    def headline(self, summary: dict[str, Any]) -> str:
        return MOTOR_HEADLINE.format_map(summary)

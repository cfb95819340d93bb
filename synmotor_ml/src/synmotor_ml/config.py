"""The keys of each command and model, with the values that they may take."""

import math
import re
from dataclasses import dataclass, field
from typing import Any, ClassVar, cast

from .errors import InputError
from .schema import SPLITS, UNITS_PER_METRE

BACKGROUNDS = ("auto", "remove", "keep")
YOLO_ARCHITECTURE = r"(yolo26|yolo11|yolov8|yolov5)([nsmlx])"
DGCNN_TASKS = ("segmentation", "type", "screw_count", "attributes")


def _between(low: float, high: float = math.inf) -> Any:
    limits = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
    return field(metadata={"check": (lambda v: v is None or low <= v <= high, limits)})


def _one_of(*choices: str, **default: Any) -> Any:
    check = choices.__contains__, f"one of {', '.join(choices)}"
    return field(metadata={"check": check}, **default)


@dataclass(kw_only=True)
class DgcnnConfig:
    """Its defaults are those of a checkpoint that does not state them."""

    name: str
    k: int = _between(1, 256)
    dropout: float = _between(0, 0.95)
    tasks: list[str] = field(default_factory=lambda: list(DGCNN_TASKS))
    scheme: str = _one_of("parallel", "separate", "pretrain", "iterative", default="parallel")
    loss: str = _one_of("sum", "geometric", "uncertainty", default="sum")


@dataclass(kw_only=True)
class UnetConfig:
    name: str
    width: int = _between(8, 256)


@dataclass(kw_only=True)
class FusionnetConfig:
    name: str


@dataclass(kw_only=True)
class YoloConfig:
    name: str
    architecture: str
    pretrained: Any
    size: int = _between(128, 2048)
    looks: int = _between(1, 3)


@dataclass(kw_only=True)
class Par3dnetConfig:
    name: str
    dropout: float = _between(0, 0.95)


@dataclass(kw_only=True)
class PointnetConfig(Par3dnetConfig):
    points: int = _between(16, 8192)


@dataclass(kw_only=True)
class ViewnetConfig(Par3dnetConfig):
    width: int = _between(8, 256)
    side: int = _between(16, 256)


@dataclass(kw_only=True)
class Common:
    device: str = _one_of("auto", "cuda", "mps", "cpu")
    precision: str = _one_of("auto", "float32", "bf16")
    unit: str = _one_of(*UNITS_PER_METRE)


@dataclass(kw_only=True)
class TrainConfig(Common):
    family: ClassVar[str] = "motors"  # its folder in tasks/
    used_through: ClassVar[str] = "synmotor_ml.predictor.Predictor"
    model: Any
    seed: int = _between(0, 2**31 - 1)
    workers: int | None = _between(0, 256)
    devices: int = _between(1, 1024)
    nodes: int = _between(1, 1024)
    max_minutes: float | None = _between(0.001, 1e6)
    epochs: int | None = _between(1)
    steps_per_epoch: int | None = _between(1, 1e6)
    batch_size: int = _between(2, 1024)  # BatchNorm needs two
    learning_rate: float = _between(1e-8, 1)
    final_learning_rate: float = _between(0, 1)
    warm_up_steps: int = _between(0)
    weight_decay: float = _between(0, 1)
    largest_gradient: float | None = _between(1e-6)

    def check_together(self) -> None:
        if self.epochs is None and self.max_minutes is None:
            raise InputError("epochs and max_minutes are both null, so training would never end")


@dataclass(kw_only=True)
class DgcnnTraining(TrainConfig):
    model: DgcnnConfig
    points: int = _between(16, 32768)
    validation_samples: int = _between(1, 1024)
    label_smoothing: float = _between(0, 0.9)
    roll_deg: float = _between(0, 180)

    def check_together(self) -> None:
        super().check_together()
        model, tasks = self.model, set(self.model.tasks)
        if model.k > self.points:
            raise InputError(f"model.k is {model.k}, but a sample has {self.points} points")
        if not tasks or not tasks <= set(DGCNN_TASKS):
            raise InputError(f"model.tasks must be some of {', '.join(DGCNN_TASKS)}")
        needed = {"type", "screw_count", "attributes"}
        if ("attributes" in tasks or model.scheme != "parallel") and not needed <= tasks:
            raise InputError("for attributes, model.tasks needs type, screw_count and attributes")


@dataclass(kw_only=True)
class MotornetTraining(TrainConfig):
    model: UnetConfig
    fine_tune: bool


@dataclass(kw_only=True)
class FusionnetTraining(TrainConfig):
    model: FusionnetConfig
    fine_tune: bool

    def check_together(self) -> None:
        super().check_together()
        if not self.fine_tune:
            raise InputError("fusionnet starts from trained networks; leave fine_tune out")


@dataclass(kw_only=True)
class PhotoTraining(TrainConfig):
    family = "images"
    used_through = "synmotor_ml.photo_predictor.PhotoPredictor"


@dataclass(kw_only=True)
class PhotonetTraining(PhotoTraining):
    model: UnetConfig
    fine_tune: bool


@dataclass(kw_only=True)
class YoloTraining(PhotoTraining):
    model: YoloConfig
    optimiser: str = _one_of("muon", "sgd")

    def check_together(self) -> None:
        super().check_together()
        model = self.model
        if not re.fullmatch(YOLO_ARCHITECTURE, model.architecture):
            raise InputError(
                "model.architecture must be yolo26, yolo11, yolov8 or yolov5, followed by n, s, m, "
                f"l or x, not {model.architecture}"
            )
        if model.size % 32:
            raise InputError(f"model.size must be a multiple of 32, not {model.size}")
        if not isinstance(model.pretrained, bool | str):
            raise InputError(f"model.pretrained is true, false or a file, not {model.pretrained}")


@dataclass(kw_only=True)
class ShapeTraining(TrainConfig):
    family = "shapes"
    used_through = "synmotor_ml.classifier.Classifier"
    balanced: bool
    label_smoothing: float = _between(0, 0.9)
    noise: float = _between(0, 50)
    occlusion: float = _between(0, 0.9)
    stretch: float = _between(0, 1)
    tilt_deg: float = _between(0, 180)
    mirror: bool


@dataclass(kw_only=True)
class Par3dnetTraining(ShapeTraining):
    model: Par3dnetConfig


@dataclass(kw_only=True)
class PointnetTraining(ShapeTraining):
    model: PointnetConfig


@dataclass(kw_only=True)
class ViewnetTraining(ShapeTraining):
    model: ViewnetConfig


@dataclass(kw_only=True)
class EvaluateConfig(Common):
    split: str = _one_of(*SPLITS, "all")
    most: int | None = _between(1)


def _is_vector(value: Any) -> bool:
    numbers = isinstance(value, list) and all(isinstance(n, int | float) for n in value)
    return numbers and len(value) == 3 and math.hypot(*value) < math.inf


@dataclass(kw_only=True)
class PredictConfig(Common):
    up: Any
    overwrite: bool
    sensor: Any
    background: str = _one_of(*BACKGROUNDS)
    depth: str | None
    intrinsics: Any

    def check_together(self) -> None:
        self.up_direction()
        if (self.depth is None) != (self.intrinsics is None):
            raise InputError("depth=FILE and intrinsics=[fx,fy,cx,cy] go together")
        if self.sensor is not None and not _is_vector(self.sensor):
            raise InputError(f"sensor must be [x,y,z], not {self.sensor}")

    def up_direction(self) -> list[float] | None:
        if named := re.fullmatch(r"([+-]?)([xyz])", str(self.up).lower()):
            return [float(f"{named[1]}1") * (axis == named[2]) for axis in "xyz"]
        if self.up is None or (_is_vector(self.up) and any(self.up)):
            return cast(list[float] | None, self.up)
        raise InputError(f"up must be an axis such as z or -y, or [x,y,z], not {self.up}")


MODELS: dict[str, type[TrainConfig]] = {
    "dgcnn": DgcnnTraining,
    "motornet": MotornetTraining,
    "fusionnet": FusionnetTraining,
    "photonet": PhotonetTraining,
    "yolo": YoloTraining,
    "par3dnet": Par3dnetTraining,
    "pointnet": PointnetTraining,
    "viewnet": ViewnetTraining,
}

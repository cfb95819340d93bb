"""The figures of the SynMotor paper (arXiv 2301.05027), which are from its authors' own scans."""

from typing import Any

from .metrics import Metrics

_KEYS = (
    "type_accuracy", "screw_count_accuracy", "miou", "screw_iou", "sre", "gle_xyz", "mre", "sle_xyz"
)  # fmt: skip
_ROWS: dict[str, tuple[float | None, ...]] = {
    "classification": (100,),
    "segmentation": (None, None, 93.24, 82.73),
    "both_sum": (100, None, 92.47, 80.83),
    "both_geometric": (100, None, 92.41, 80.66),
    "separate": (100, 80.86, None, None, 6.20, 0.375, 0.940, 0.617),
    "separate_seg": (100, 82.52, 90.27, 74.84, 6.20, 0.375, 0.940, 0.617),
    "pretrain": (100, 80.86, None, None, 5.56, 0.342, 0.824, 0.562),
    "pretrain_seg": (100, 82.52, 90.27, 74.84, 5.41, 0.350, 0.804, 0.556),
    "parallel": (100, 75.98, None, None, 5.66, 0.320, 0.823, 0.550),
    "parallel_seg": (100, 76.40, 88.65, 71.36, 5.81, 0.376, 0.852, 0.587),
    "iterative": (100, 81.52, None, None, 6.03, 0.404, 0.939, 0.610),
    "iterative_seg": (100, 82.82, 90.49, 75.63, 5.84, 0.372, 0.944, 0.576),
    "best of all": (100, 82.82, 93.24, 82.73, 5.41, 0.320, 0.804, 0.550),
}
_DETECTORS = {  # mAP50 and mAP50-95
    "yolov5n": (93.6, 75.3),
    "yolov5s": (94.2, 77.8),
    "yolov5m": (95.9, 82.7),
    "yolov5l": (96.4, 86.7),
    "yolov5x": (96.8, 89.1),
}


def published_detector(model: dict[str, Any]) -> tuple[str, Metrics]:
    """Its YOLOv5 of the same scale."""
    name = f"yolov5{model.get('architecture', 'n')[-1]}"
    return name, dict(zip(("map50", "map50_95"), _DETECTORS[name], strict=True))


def _experiment(model: dict[str, Any]) -> str:
    tasks, loss = set(model.get("tasks", ("segmentation", "attributes"))), model.get("loss", "sum")
    if model["name"] != "dgcnn":
        return ""
    if "attributes" in tasks and loss == "sum":
        return str(model.get("scheme", "parallel")) + "_seg" * ("segmentation" in tasks)
    names = {
        "type": "classification",
        "segmentation": "segmentation",
        "segmentation type": f"both_{loss}",
    }
    return names.get(" ".join(sorted(tasks)), "")


def published_for(model: dict[str, Any]) -> tuple[str, Metrics]:
    """The same experiment if the paper has it, and else its best of each metric."""
    name = name if (name := _experiment(model)) in _ROWS else "best of all"
    return name, dict(zip(_KEYS, _ROWS[name], strict=False))

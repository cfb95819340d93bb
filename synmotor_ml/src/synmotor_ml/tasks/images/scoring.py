"""A network's results on a split's images. pycocotools computes the mAP."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pycocotools import mask as run_lengths
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ...data.motors import Array, Integers, Motors
from ...data.shots import Shot
from ...metrics import Metrics, confusion_of, segmentation_metrics
from ...schema import CATEGORIES, DRIVES, TYPES
from ...window import extent
from .base import Detection, PhotoNetwork, Sight

_SAME_SCREW = 0.5  # IoU


def _coco_box(box: Array) -> list[float]:
    return [*box[:2].tolist(), *extent(box).tolist()]


def coco_results(image_id: int, found: Sequence[Detection]) -> list[dict[str, Any]]:
    return [
        {
            "image_id": image_id,
            "category_id": CATEGORIES.index(each.kind) + 1,
            "bbox": _coco_box(each.box),
            "score": each.score,
        }
        for each in found
    ]


def _coco(annotations: list[dict[str, Any]], images: int) -> COCO:
    coco = COCO()
    coco.dataset = {
        "images": [{"id": id} for id in range(images)],
        "categories": [{"id": id + 1} for id in range(len(CATEGORIES))],
        "annotations": [
            each | {"id": id, "iscrowd": 0, "area": 1} for id, each in enumerate(annotations, 1)
        ],
    }
    coco.createIndex()
    return coco


class _BoxMatches:
    """Boxes are matched once, and then summed up over any choice of the images."""

    def __init__(self, shots: Sequence[Shot], sights: Sequence[Sight]) -> None:
        true = [a | {"image_id": n} for n, shot in enumerate(shots) for a in shot.annotations]
        found = [a for n, sight in enumerate(sights) for a in coco_results(n, sight.detections)]
        with redirect_stdout(io.StringIO()):
            self.evaluator = COCOeval(_coco(true, len(shots)), _coco(found, len(shots)), "bbox")
            limits = self.evaluator.params
            limits.areaRng, limits.areaRngLbl = limits.areaRng[:1], limits.areaRngLbl[:1]
            limits.maxDets = limits.maxDets[-1:]
            self.evaluator.evaluate()
        self.matches = np.array(self.evaluator.evalImgs, object).reshape(len(CATEGORIES), -1)

    def metrics(self, rows: Integers) -> Metrics:
        chosen = np.full_like(self.matches, None)
        chosen[:, : len(rows)] = self.matches[:, rows]
        self.evaluator.evalImgs = chosen.ravel().tolist()
        with redirect_stdout(io.StringIO()):
            self.evaluator.accumulate()
        # By threshold and category; below 0 for a category that no image has.
        precisions = 100 * self.evaluator.eval["precision"][..., 0, 0].mean(axis=1)
        there, overall, by_class = precisions[0] >= 0, dict[str, Any](), dict[str, Any]()
        for name, values in ("50", precisions[0]), ("50_95", precisions.mean(axis=0)):
            overall[f"map{name}"] = float(values[there].mean()) if there.any() else None
            for kind, value in zip(CATEGORIES, values.tolist(), strict=True):
                by_class[f"ap{name}_{kind}"] = value if value >= 0 else None
        return overall | by_class


def _drives(shot: Shot, found: Sequence[Detection]) -> Integers:
    """By true and predicted drive. The last column counts the screws that were missed."""
    counts, screws = np.zeros((len(DRIVES) + 1,) * 2, np.int64), [f for f in found if f.drive]
    for box in shot.boxes("cover_screw"):
        ious = [run_lengths.iou([_coco_box(s.box)], [_coco_box(box)], [0])[0, 0] for s in screws]
        drive = screws[int(np.argmax(ious))].drive if max(ious, default=0) >= _SAME_SCREW else None
        counts[shot.drive, DRIVES.index(drive) if drive else -1] += 1
    return counts


@dataclass(frozen=True, eq=False)
class Confusions:
    """By [image, true, predicted]."""

    types: Integers
    drives: Integers
    pixels: Integers

    def metrics(self, rows: Integers) -> Metrics:
        def accuracy(counts: Integers) -> float | None:
            return float(100 * counts.trace() / counts.sum()) if counts.any() else None

        return {
            "type_accuracy": accuracy(self.types[rows].sum(0)),
            "drive_accuracy": accuracy(self.drives[rows].sum(0)),
            **segmentation_metrics(self.pixels[rows].sum(0)),
        }


class Scored:
    def __init__(
        self, network: PhotoNetwork, motors: Motors, on_image: Callable[[], object] = lambda: None
    ) -> None:
        self.shots, self.sights, counted = [Shot(path) for path in motors.crop_paths], [], []
        for shot in self.shots:
            sight = network.see(shot.photo())
            if sight.labels is not None:
                types = np.zeros((TYPES + 1,) * 2, np.int64)
                types[shot.motor_type, sight.motor_type] = 1
                pixels = confusion_of(shot.labels().ravel(), sight.labels.ravel())
                counted.append((types, _drives(shot, network.sure_of(sight)), pixels))
            self.sights.append(replace(sight, labels=None))
            on_image()
        self.confusions = (
            Confusions(*map(np.array, zip(*counted, strict=True))) if counted else None
        )
        self._boxes = _BoxMatches(self.shots, self.sights)

    def metrics(self, rows: Integers | None = None) -> Metrics:
        rows = np.arange(len(self.shots)) if rows is None else rows
        return self._boxes.metrics(rows) | (
            self.confusions.metrics(rows) if self.confusions else {}
        )


def misses(metrics: Metrics) -> float:
    """Lower is better. For a network that labels pixels, these count more than its boxes."""
    weights = {"map50_95": 1, "map50": 1, "miou": 4, "type_accuracy": 1, "drive_accuracy": 0.5}
    return sum(
        w * (1 - value / 100) for k, w in weights.items() if (value := metrics.get(k)) is not None
    )

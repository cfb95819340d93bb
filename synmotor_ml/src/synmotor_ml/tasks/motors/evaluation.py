"""Score a network on motors, beside the no-learning baseline and the paper."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from ...baseline import baseline
from ...config import EvaluateConfig
from ...data.crops import Crops
from ...data.layouts import read_splits
from ...data.motors import Integers, Motors
from ...data.records import read_record, scene_of, scene_path
from ...data.sampling import evenly
from ...data.shots import require_images, with_photo
from ...detection import Scene, detection_metrics, matched
from ...errors import InputError
from ...finding import recorded_boxes
from ...geometry import looking
from ...metrics import Metrics, Predictions, all_metrics, intervals, selection_score, title_of
from ...picture import AS_THE_CAMERA_SAW, draw_points, sheet, window_round
from ...published import published_for
from ...report import Evaluation, confusion_table, figure_section
from ...schema import CLASSES, MOST_SCREWS, TYPES
from .base import MotorNetwork
from .inference import predict_crops

_DRAWN = 3  # of the best, and of the worst
_NOTE = "The paper (arXiv 2301.05027) scored its authors' own scans, not these."


def _title(key: str) -> str:
    if not (named := re.fullmatch(r"m?ap3d(\d\d)_?(.*)", key)):
        return title_of(key)
    overlap, of = int(named[1]) / 100, named[2].replace("_", " ")
    return f"  AP {of} at {overlap:g} (%)" if of else f"3D mAP at {overlap:g} (%)"


def _detections(network: MotorNetwork, motors: Motors) -> list[Scene]:
    """From the uncropped scenes, if the network looks at such and the set has them all."""
    if not (network.detects and all(map(scene_path, motors.crop_paths))):
        return []
    scenes: list[Scene] = []
    for crop in tqdm(motors.crop_paths, "scenes", unit="scan", disable=None):
        if not ((record := read_record(crop)) and (cloud := scene_of(crop))):
            return []
        found = network.predict(with_photo(cloud, crop)).finding
        scenes.append(matched(found.boxes() if found else [], recorded_boxes(record)))
    return scenes


def _confusions(predictions: Predictions, motors: Motors) -> list[str]:
    tables = []
    for title, predicted, true, count in (
        ("Type", predictions.types, motors.types, TYPES),
        ("Cover screws", predictions.screw_counts, motors.screw_counts, MOST_SCREWS + 1),
    ):
        if predicted is not None and not motors.unit:
            counts = np.zeros((count + 1, count + 1), np.int64)
            np.add.at(counts, (true, predicted), 1)
            tables.append(confusion_table(title, counts, [*map(str, range(count)), "no motor"]))
    if predictions.confusions is not None:
        names = [name.replace("_", " ") for name in CLASSES]
        tables.append(confusion_table("Points", predictions.confusions.sum(0), names))
    return tables


def _pictures(
    network: MotorNetwork, crops: Crops, predictions: Predictions, theirs: Metrics
) -> dict[str, Image.Image]:
    motors = crops.motors
    singly = [all_metrics(predictions.take(row), motors.take(row)) for row in np.c_[: len(motors)]]
    ranked = np.argsort([selection_score(metrics, theirs) for metrics in singly], kind="stable")

    @cache
    def column(row: int) -> tuple[list[tuple[str, Image.Image]], Integers]:
        cloud = crops.points(row)
        guess, points, frame = network.predict(cloud), cloud.centimetres(), AS_THE_CAMERA_SAW
        if not cloud.from_camera and guess.finding:
            frame = looking(guess.finding.down)
        window = window_round(points[cloud.labels > 0] if cloud.labels.any() else points, frame)
        labels = np.zeros_like(cloud.labels) if guess.labels is None else guess.labels
        ours = {
            "type": guess.motor_type,
            "mIoU": singly[row]["miou"],
            "SLE": singly[row]["sle_xyz"],
        }
        said = ", ".join(f"{name} {value:.3g}" for name, value in ours.items() if value is not None)
        said = "no motor" if guess.motor_type == -1 else said
        true = f"{motors.ids[row]}: true" + (f", type {motors.types[row]}" * (not motors.unit))
        panels = [
            (title, draw_points(points, of, frame, window, 420))
            for title, of in ((f"predicted: {said}", labels), (true, cloud.labels))
        ]
        return panels, np.union1d(labels, cloud.labels)

    def drawn(rows: Sequence[int] | Integers) -> Image.Image:
        panels, classes = zip(*map(column, map(int, rows)), strict=True)
        return sheet(list(zip(*panels, strict=True)), np.unique(np.concatenate(classes)).tolist())

    return {
        "The first of each type": drawn(np.unique(motors.types, return_index=True)[1]),
        "The best": drawn(ranked[:_DRAWN]),
        "The worst": drawn(ranked[::-1][:_DRAWN]),
    }


def evaluation(network: MotorNetwork, data: Path, config: EvaluateConfig) -> Evaluation:
    if config.split == "all":
        raise InputError("split=all is for a set of views; choose test, val or train")
    splits = read_splits(data, ("train", config.split), config.unit)
    motors = splits[config.split].take(evenly(len(splits[config.split]), config.most))
    if network.needs_photos:
        require_images(motors)
    crops = Crops(motors)
    with tqdm(total=len(crops), desc=config.split, unit="scan", disable=None) as bar:
        predictions = predict_crops(network, crops, on_crop=lambda *_: bar.update())
    scenes = _detections(network, motors)

    def of_rows(rows: Integers) -> Metrics:
        boxes = detection_metrics([scenes[row] for row in rows if scenes])
        return all_metrics(predictions.take(rows), motors.take(rows)) | boxes

    theirs = all_metrics(baseline(splits["train"], motors, predictions.confusions), motors)
    pictures = _pictures(network, crops, predictions, theirs)
    return Evaluation(
        samples=len(motors),
        summary=f"{len(motors)} {config.split} scans",
        metrics=of_rows(np.arange(len(motors))),
        baseline=theirs,
        intervals=intervals(len(motors), of_rows),
        published=published_for(network.arguments["model"]),
        title=_title,
        note=_NOTE,
        sections=[
            "<h2>Confusion</h2>",
            *_confusions(predictions, motors),
            *(figure_section(*each) for each in pictures.items()),
        ],
        picture=next(iter(pictures.values())),
    )

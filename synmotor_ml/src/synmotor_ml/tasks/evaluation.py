"""Score a checkpoint on one split, beside the no-learning baseline, and write the run's report."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from omegaconf import OmegaConf
from PIL import Image
from tqdm import tqdm

from ..baseline import baseline
from ..config import EvaluateConfig
from ..data.crops import Crops
from ..data.layouts import read_splits
from ..data.motors import Integers, Motors
from ..data.records import read_record, scene_of, scene_path
from ..detection import Scene, detection_metrics, matched
from ..finding import recorded_boxes
from ..geometry import looking
from ..metrics import Metrics, Predictions, all_metrics, intervals, selection_score
from ..picture import AS_THE_CAMERA_SAW, draw_points, sheet, window_round
from ..published import published_for
from ..report import confusion_table, report_page, text_table
from ..runtime import autocast, choose_device, keep_freed_memory
from ..schema import CLASSES, MOST_SCREWS, TYPES
from .base import Network
from .inference import predict_crops
from .runs import CONFIG, load_network, replacing

_DRAWN = 3  # of the best, and of the worst


def _detections(network: Network, motors: Motors) -> list[Scene]:
    """From the uncropped scenes, if the network looks at such and the set has them all."""
    if not (network.detects and all(map(scene_path, motors.crop_paths))):
        return []
    scenes: list[Scene] = []
    for crop in tqdm(motors.crop_paths, "scenes", unit="scan", disable=None):
        if not ((record := read_record(crop)) and (cloud := scene_of(crop))):
            return []
        found = network.predict(cloud).finding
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
    network: Network, crops: Crops, predictions: Predictions, theirs: Metrics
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


def run_evaluation(
    data: Path, checkpoint: Path, config: EvaluateConfig, folder: Path | None
) -> dict[str, Any]:
    """It writes to `folder`, or else beside the checkpoint."""
    device, splits = (
        choose_device(config.device),
        read_splits(data, ("train", config.split), config.unit),
    )
    network, motors = load_network(checkpoint).to(device), splits[config.split]
    crops, model = Crops(motors), network.arguments["model"]
    keep_freed_memory()
    with autocast(device, config.precision):
        with tqdm(total=len(crops), desc=config.split, unit="scan", disable=None) as bar:
            predictions = predict_crops(network, crops, on_crop=lambda *_: bar.update())
        scenes = _detections(network, motors)

        def of_rows(rows: Integers) -> Metrics:
            boxes = detection_metrics([scenes[row] for row in rows if scenes])
            return all_metrics(predictions.take(rows), motors.take(rows)) | boxes

        ours = of_rows(np.arange(len(motors)))
        theirs = all_metrics(baseline(splits["train"], motors, predictions.confusions), motors)
        print(f"{len(motors)} {config.split} scans\n{text_table(model['name'], ours, theirs)}")
        pictures = _pictures(network, crops, predictions, theirs)

    run = checkpoint if checkpoint.is_dir() else checkpoint.parent
    result = ours | {"split": config.split, "samples": len(motors), "baseline": theirs}
    result |= {"intervals": intervals(len(motors), of_rows)}
    settings = (
        (run / CONFIG).read_text("utf-8") if (run / CONFIG).exists() else OmegaConf.to_yaml(model)
    )
    name = f"{run.resolve().name}: {model['name']} on {data.resolve().name}"
    confusions = _confusions(predictions, motors)
    page = report_page(name, ours, result, published_for(model), confusions, pictures, settings)

    (folder := folder or run).mkdir(parents=True, exist_ok=True)
    suffix = "" if config.split == "test" else f"_{config.split}"
    with replacing(metrics_path := folder / f"metrics{suffix}.json") as partial:
        partial.write_text(json.dumps(result, indent=1) + "\n")
    with replacing(folder / f"predictions{suffix}.png") as partial:
        next(iter(pictures.values())).save(partial)
    with replacing(report_path := folder / f"report{suffix}.html") as partial:
        partial.write_bytes(page.encode(errors="replace"))
    print(f"Wrote {metrics_path} and {report_path}")
    return result

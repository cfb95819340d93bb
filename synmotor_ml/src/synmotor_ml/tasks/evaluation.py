"""Score a checkpoint on one split, beside the no-learning baseline."""

import json
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..baseline import baseline
from ..config import EvaluateConfig
from ..data.crops import Crops
from ..data.layouts import read_splits
from ..data.motors import Integers
from ..metrics import Metrics, all_metrics
from ..picture import draw_labels
from ..runtime import autocast, choose_device, keep_freed_memory
from .inference import Prediction, predict_crops
from .network import Network
from .runs import load_network, replacing

_TITLES = {
    "type_accuracy": "Type accuracy (%)",
    "screw_count_accuracy": "Screw count accuracy (%)",
    "sre": "SRE (%)",
    "gle_xyz": "GLE xyz (cm)",
    "gle_xz": "GLE xz (cm)",
    "sle_xyz": "SLE xyz (cm)",
    "sle_xz": "SLE xz (cm)",
    "mre": "MRE (deg)",
    "miou": "mIoU (%)",
    "screw_iou": "Screw IoU (%)",
}


def _table(ours: Metrics, theirs: Metrics, network: Network) -> str:
    def row(title: str, *cells: str) -> str:
        return f"{title:28}" + "".join(f"{cell:>13}" for cell in cells)

    lines = [row("", network.arguments["model"]["name"], "no learning")]
    for key, value in ours.items():
        title = _TITLES.get(key) or f"  IoU {key.removeprefix('iou_').replace('_', ' ')} (%)"
        lines.append(
            row(title, *("-" if v is None else f"{v:.3f}" for v in (value, theirs.get(key))))
        )
    return "\n".join(lines)


def run_evaluation(data: Path, checkpoint: Path, config: EvaluateConfig) -> dict[str, Any]:
    device, splits = choose_device(config.device), read_splits(data, ("train", config.split))
    network, motors = load_network(checkpoint).to(device), splits[config.split]
    crops = Crops(motors)
    keep_freed_memory()
    # The picture shows the first motor of each type, so that it is not a choice of the best.
    pictured = {motor_type: row for row, motor_type in reversed(list(enumerate(motors.types)))}
    labels: dict[int, Integers] = {}
    bar = tqdm(total=len(crops), desc=config.split, unit="scan", disable=None)

    def note(row: int, prediction: Prediction) -> None:
        if row in pictured.values():
            labels[row] = prediction.labels
        bar.update()

    with bar, autocast(device, config.precision):
        predictions = predict_crops(network, crops, on_crop=note)
    ours = all_metrics(predictions, motors)
    theirs = all_metrics(baseline(splits["train"], motors, predictions.confusion.sum(1)), motors)
    print(f"{len(motors)} {config.split} scans\n{_table(ours, theirs, network)}")

    folder = checkpoint if checkpoint.is_dir() else checkpoint.parent
    suffix = "" if config.split == "test" else f"_{config.split}"
    result = ours | {"split": config.split, "samples": len(motors), "baseline": theirs}
    metrics_path, picture_path = (
        folder / f"metrics{suffix}.json",
        folder / f"predictions{suffix}.png",
    )
    with replacing(metrics_path) as partial:
        partial.write_text(json.dumps(result, indent=1) + "\n")
    with replacing(picture_path) as partial:
        draw_labels(crops, labels, partial)
    print(f"Wrote {metrics_path} and {picture_path}")
    return result

"""Time `predict` from an image's file to its result, and measure its screws' positions."""

import argparse
import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from predicting import seconds

from synmotor_ml.command import ask_for_huge_pages

TIMED, MEASURED = 10, 100


def position_errors(samples: list[Path], depth: str) -> list[float]:
    """In mm, from each true cover screw to the nearest that is found."""
    from synmotor_ml.data.camera import read_depth
    from synmotor_ml.data.photos import open_image
    from synmotor_ml.photo_predictor import PhotoPredictor

    predictor, errors = PhotoPredictor(), []
    for sample in samples:
        record = json.loads((sample / "sample.json").read_text())
        placed = np.linalg.inv(record["world_from_camera"]) @ record["world_from_motor"]
        result = predictor(open_image(sample / "rgb.png"), read_depth(sample / depth), record["K"])
        found = np.array([s["position"] for s in result.summary["screws"] if s["kind"] == "cover"])
        for slot in range(1, record["attributes"]["cover_screws"] + 1):
            true = [record["attributes"]["values"][f"screw_{slot}_{a}_cm"] / 100 for a in "xyz"]
            errors.append(1000 * np.linalg.norm(found - placed[:3] @ [*true, 1], axis=1).min())
    return errors


def main(data: Path, detector: Path, folder: Path) -> None:
    ask_for_huge_pages()
    import torch

    from synmotor_ml import runtime
    from synmotor_ml.arguments import compose_config
    from synmotor_ml.config import PredictConfig
    from synmotor_ml.data.photos import open_image
    from synmotor_ml.data.shots import image_splits
    from synmotor_ml.photo_predictor import PhotoPredictor
    from synmotor_ml.tasks.images.photo_files import PhotoFiles
    from synmotor_ml.tasks.prediction import predict_file

    runtime.keep_freed_memory()
    samples = [path.parent for path in image_splits(data, ["test"])["test"].crop_paths[:MEASURED]]
    inputs = {"PNG": [sample / "rgb.png" for sample in samples[:TIMED]]}
    for name, size in ("JPEG", (1280, 960)), ("12 MP", (4000, 3000)):
        inputs[name] = [folder / f"{name} {number}.jpg" for number in range(TIMED)]
        for source, path in zip(inputs["PNG"], inputs[name], strict=True):
            open_image(source).resize(size).save(path, quality=92)
    photonet, yolo, threads = PhotoPredictor(), PhotoPredictor(detector), torch.get_num_threads()
    files = PhotoFiles(photonet.network, compose_config("predict", PredictConfig, []))
    outputs = [folder / f"result{ending}" for ending in files.writes]

    from ultralytics import YOLO  # after ours, which has turned its analytics off

    peer = YOLO(f"{yolo.network.arguments['model']['architecture']}.yaml")

    def by_ultralytics(side: int) -> Callable[[Path], object]:
        """Its time hardly depends on its weights."""
        peer.predict(inputs["PNG"][0], imgsz=side, verbose=False, device="cpu")
        torch.set_num_threads(threads)  # it would leave a core unused
        return lambda path: peer.predict(path, imgsz=side, verbose=False, device="cpu")

    rows: dict[str, Callable[[Path], object]] = {
        "photonet": lambda path: photonet(open_image(path)),
        "photonet, with its files": lambda path: predict_file(files, path, outputs),
        "yolo": lambda path: yolo(open_image(path)),
        "ultralytics at 640": by_ultralytics(640),
        "ultralytics at 1280": by_ultralytics(1280),
    }
    print(f"\nFrom an image's file to its result (ms){''.join(f'{name:>8}' for name in inputs)}")
    for title, work in rows.items():
        print(
            f"  {title:37}" + "".join(f"{1000 * seconds(work, of):8.0f}" for of in inputs.values())
        )
    command = [sys.executable, "-m", "synmotor_ml.predict", f"output={folder}/out"]
    took = seconds(
        lambda path: subprocess.check_output([*command, f"input={path}"]), inputs["PNG"][:1]
    )
    print(f"  {'the command, with its start':37}{1000 * took:8.0f}")
    for depth in "depth.tiff", "crop.ply":
        errors = position_errors(samples, depth)
        off = f"{np.mean(errors):.2f} mm off on average, and {max(errors):.2f} at most"
        print(f"With {depth}, {len(errors)} cover screws are {off}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="benchmark scenes with crops and images")
    parser.add_argument("detector", type=Path, help="a run of model=yolo")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, arguments.detector, Path(scratch))

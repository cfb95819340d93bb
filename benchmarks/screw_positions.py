"""How far from the truth PhotoNet and a depth place the cover screws of test images."""

import argparse
import json
from pathlib import Path

import numpy as np

from synmotor_ml.data.camera import read_depth
from synmotor_ml.data.photos import open_image
from synmotor_ml.data.shots import image_splits
from synmotor_ml.photo_predictor import PhotoPredictor

MEASURED = 100


def position_errors(samples: list[Path], depth: str) -> list[float]:
    """In mm, from each true cover screw to the nearest that is found."""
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="benchmark scenes with crops and images")
    crops = image_splits(parser.parse_args().data, ["test"])["test"].crop_paths[:MEASURED]
    for depth in "depth.tiff", "crop.ply":
        errors = position_errors([crop.parent for crop in crops], depth)
        off = f"{np.mean(errors):.2f} mm off on average, and {max(errors):.2f} at most"
        print(f"With {depth}, {len(errors)} cover screws are {off}")

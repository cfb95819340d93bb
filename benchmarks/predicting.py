"""Time `predict` from file to files, and DGCNN on the same points."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

from synmotor.dataset import generate
from synmotor_ml.command import ask_for_huge_pages

SEED, SCANS = 31, 5


def seconds(work: Callable[[Path], object], scans: list[Path]) -> float:
    """The median, after one scan to warm up."""
    times = []
    for scan in scans[:1] * (len(scans) > 1) + scans:
        start = time.perf_counter()
        work(scan)
        times.append(time.perf_counter() - start)
    return statistics.median(times[-len(scans) :])


def main(folder: Path) -> None:
    ask_for_huge_pages()
    from synmotor_ml import runtime
    from synmotor_ml.arguments import compose_config
    from synmotor_ml.config import PredictConfig
    from synmotor_ml.data.clouds import map_cloud
    from synmotor_ml.data.scans import read_scan
    from synmotor_ml.predictor import Predictor
    from synmotor_ml.tasks.dgcnn.network import Dgcnn
    from synmotor_ml.tasks.motors.family import FAMILY
    from synmotor_ml.tasks.prediction import predict_file

    runtime.keep_freed_memory()
    generate(folder / "set", SCANS, SEED, outputs=["scenes", "crops"])
    crops, scenes = (sorted(folder.glob(f"set/samples/*/{name}.ply")) for name in ("crop", "scene"))
    predictor, config = Predictor(), compose_config("predict", PredictConfig, [])
    outputs = [folder / f"result.{suffix}" for suffix in ("ply", "png", "json")]

    def to_result(scan: Path) -> None:
        predictor.of_columns(read_scan(scan)[0], "m", None)

    def to_files(scan: Path) -> None:
        predict_file(FAMILY.file_predictor(predictor.network, config), scan, outputs)

    def command(scan: Path) -> None:
        flags = f"input={scan}", f"output={folder}/out"
        subprocess.check_output([sys.executable, "-m", "synmotor_ml.predict", *flags])

    def dgcnn(points: int, k: int) -> Callable[[Path], object]:
        """Its time does not depend on its weights."""
        network = Dgcnn({"name": "dgcnn", "k": k, "dropout": 0.5}, points, 7, 3).eval()
        network.to(device := runtime.choose_device())
        return runtime.autocast(device, "auto")(lambda scan: network.predict(map_cloud(scan)))

    rows = {
        "crop, file to result": (to_result, crops),
        "crop, file to the three files": (to_files, crops),
        "scene, file to result": (to_result, scenes),
        "scene, file to the three files": (to_files, scenes),
        "crop, the command with its start": (command, crops[:1]),
        "crop, DGCNN as published": (dgcnn(2048, 32), crops[:2]),
        "crop, DGCNN of the CPU preset": (dgcnn(1024, 16), crops[:2]),
    }
    sizes = (f"{statistics.mean(len(map_cloud(s)) for s in each):,.0f}" for each in (crops, scenes))
    print("\nPredicting, on crops of {} points and scenes of {}".format(*sizes))
    first = 0.0
    for title, (work, scans) in rows.items():
        took = seconds(work, scans)
        print(f"  {title:36}{took:7.3f} s{took / (first := first or took):6.1f}x", flush=True)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    warnings.simplefilter("ignore", FutureWarning)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Predict on a file or a folder, and write the results."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..config import PredictConfig
from ..data.scans import READERS, read_scan, scans_in
from ..errors import InputError
from ..picture import CLASS_COLOURS
from ..predictor import Predictor, Result
from ..runtime import keep_freed_memory
from .runs import replacing

_SUFFIXES = (".ply", ".png", ".json")  # the last is written last


def _outputs(source: Path, output: Path, overwrite: bool) -> dict[Path, list[Path]]:
    """Raises before anything is written, if a file would be lost."""
    if not source.exists():
        raise InputError(f"{source} does not exist")
    scans, root = (scans_in(source), source) if source.is_dir() else ([source], source.parent)
    if source.is_dir() and source.resolve() in output.resolve().parents:  # not our earlier results
        scans = [scan for scan in scans if output.resolve() not in scan.resolve().parents]
    if not scans:
        raise InputError(f"{source} has no file that ends in {', '.join(READERS)}")
    inputs = {(stat.st_dev, stat.st_ino) for stat in map(Path.stat, scans)}
    stems = [str(scan.with_suffix("")).casefold() for scan in scans]
    shared, outputs = {stem for stem, count in Counter(stems).items() if count > 1}, {}
    for scan, stem in zip(scans, stems, strict=True):
        name = scan.name if stem in shared else scan.stem  # a.pcd and a.npy keep their endings
        folder = output / scan.parent.relative_to(root)
        outputs[scan] = [folder / f"{name}{suffix}" for suffix in _SUFFIXES]
    owners: dict[str, Path] = {}
    for scan, paths in outputs.items():
        if (other := owners.setdefault(str(paths[0]).casefold(), scan)) != scan:
            raise InputError(f"{other} and {scan} would share {paths[0]}; rename one")
        for path in filter(Path.exists, paths):
            if (path.stat().st_dev, path.stat().st_ino) in inputs:
                raise InputError(
                    f"{path} is an input and would be replaced; choose another output="
                )
            if not overwrite:
                raise InputError(
                    f"{path} exists already; choose another output=, or overwrite=true"
                )
    return outputs


def _write_ply(path: Path, xyz: tuple[NDArray[Any], ...], result: Result) -> None:
    """Every row of the input, in its order and its precision."""
    number, code = ("float", "<f4") if xyz[0].dtype == np.float32 else ("double", "<f8")
    small = "label", "red", "green", "blue"
    points = np.empty(len(xyz[0]), [*((axis, code) for axis in "xyz"), ("rest", "<u4")])
    for axis, values in zip("xyz", xyz, strict=True):
        points[axis] = values
    rest = np.column_stack([np.arange(len(CLASS_COLOURS), dtype=np.uint8), CLASS_COLOURS])
    points["rest"] = rest.view("<u4").take(result.labels)
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property {number} {axis}" for axis in "xyz"]
    header += [*(f"property uchar {name}" for name in small), "end_header\n"]
    with path.open("wb") as file:
        file.write("\n".join(header).encode())
        file.write(points.data)


def predict_file(
    predictor: Predictor, scan: Path, outputs: list[Path], config: PredictConfig
) -> dict[str, Any]:
    xyz, _ = read_scan(scan)
    try:
        result = predictor.of_columns(xyz, config.unit, config.up_direction())
    except InputError as error:
        raise InputError(f"{scan}: {error}") from None
    cloud, picture, summary = outputs
    cloud.parent.mkdir(parents=True, exist_ok=True)
    with replacing(cloud) as partial:
        _write_ply(partial, xyz, result)
    with replacing(picture) as partial:
        result.picture().save(partial, compress_level=1)
    with replacing(summary) as partial:
        partial.write_text(json.dumps(result.summary, indent=1) + "\n")
    return result.summary


def run_prediction(
    source: Path, output: Path, config: PredictConfig, checkpoint: Path | None
) -> dict[Path, dict[str, Any]]:
    config.up_direction()
    outputs, results, failures = _outputs(source, output, config.overwrite), {}, []
    keep_freed_memory()
    predictor = Predictor(checkpoint, config.device, config.precision)
    for scan, paths in outputs.items():
        try:
            results[scan] = found = predict_file(predictor, scan, paths, config)
            print(f"{paths[-1]}: type {found['type']}, {found['cover_screws']} cover screws")
        except InputError as error:
            failures.append(str(error))
    if len(outputs) > 1 and failures:
        failures.insert(0, f"{len(failures)} of {len(outputs)} scans gave no result:")
    if failures:
        raise InputError("\n  ".join(failures))
    return results

"""Predict on a file or a folder, and write the results."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..config import PredictConfig
from ..data.photos import PHOTO_ENDINGS
from ..data.scans import READERS, scans_in
from ..errors import InputError
from ..runtime import keep_freed_memory
from .base import FilePredictor
from .families import family_of
from .runs import SHIPPED, SHIPPED_FOR_PHOTOS, load_network, replacing


def _files_in(source: Path, output: Path) -> list[Path]:
    """Scans and photos, but not the results of an earlier run."""
    endings = (*READERS, *PHOTO_ENDINGS)
    if not source.exists():
        raise InputError(f"{source} does not exist")
    if not source.is_dir():
        if source.suffix.lower() not in endings:
            raise InputError(f"{source} must end in one of {', '.join(endings)}")
        return [source]
    files = scans_in(source, endings)
    if source.resolve() in output.resolve().parents:
        files = [path for path in files if output.resolve() not in path.resolve().parents]
    if not files:
        raise InputError(f"{source} has no file that ends in {', '.join(endings)}")
    return files


def _outputs(
    scans: list[Path], root: Path, output: Path, predictor: FilePredictor, overwrite: bool
) -> dict[Path, list[Path]]:
    """Raises before anything is written, if a file would be lost."""
    inputs = {
        (stat.st_dev, stat.st_ino) for stat in map(Path.stat, [*scans, *predictor.also_reads])
    }
    stems = [str(scan.with_suffix("")).casefold() for scan in scans]
    shared, outputs = {stem for stem, count in Counter(stems).items() if count > 1}, {}
    for scan, stem in zip(scans, stems, strict=True):
        name = scan.name if stem in shared else scan.stem  # a.pcd and a.npy keep their endings
        folder = output / scan.parent.relative_to(root)
        outputs[scan] = [folder / f"{name}{suffix}" for suffix in predictor.writes]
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


def _shipped_for(files: list[Path], config: PredictConfig) -> Path:
    """A folder with both is taken for its scans, unless a depth is named."""
    has_scans = any(path.suffix.lower() in READERS for path in files)
    return SHIPPED if has_scans and not config.depth else SHIPPED_FOR_PHOTOS


def predict_file(predictor: FilePredictor, source: Path, outputs: Sequence[Path]) -> dict[str, Any]:
    """The JSON file is written last."""
    summary = predictor(source, outputs)
    with replacing(outputs[-1]) as partial:
        partial.write_text(json.dumps(summary, indent=1) + "\n")
    return summary


def run_prediction(
    source: Path, output: Path, config: PredictConfig, checkpoint: Path | None
) -> dict[Path, dict[str, Any]]:
    keep_freed_memory()
    files, root = _files_in(source, output), source if source.is_dir() else source.parent
    network = load_network(checkpoint or _shipped_for(files, config))
    predictor = family_of(network.arguments["model"]["name"]).file_predictor(network, config)
    files = [path for path in files if path.suffix.lower() in predictor.reads]
    predictor.check(source, files, config)
    if not files:
        endings = ", ".join(predictor.reads)
        raise InputError(
            f"{source} has no {predictor.noun} for that network, which reads {endings}"
        )
    outputs, results, failures = _outputs(files, root, output, predictor, config.overwrite), {}, []
    for path, paths in outputs.items():
        try:
            results[path] = predict_file(predictor, path, paths)
            print(f"{paths[-1]}: {predictor.headline(results[path])}")
        except InputError as error:
            failures.append(str(error))
    if len(outputs) > 1 and failures:
        failures.insert(0, f"{len(failures)} of {len(outputs)} {predictor.noun} gave no result:")
    if failures:
        raise InputError("\n  ".join(failures))
    return results

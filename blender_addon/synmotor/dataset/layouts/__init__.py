"""A data set in the layouts that other tools read."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...errors import SynMotorError
from ...params import Param
from ..batch import Progress
from ..claims import refuse_too_little_disk
from ..images import RGB
from ..stored import DataSet, open_data_set
from . import bop, clouds, hdf5, openpcdet, published, yolo


class Layout(NamedTuple):
    """`write` takes the set, an empty folder and the clouds wanted; it yields once a sample."""

    write: Callable[[DataSet, Path, list[str]], Iterator[None]]
    growth: float  # of a cloud's file, or of the colour image
    one_cloud: bool = False
    of_images: bool = False


LAYOUTS = {
    "published": Layout(partial(published.write, flat=False), 56 / 15),
    "published-flat": Layout(partial(published.write, flat=True), 56 / 15, one_cloud=True),
    "openpcdet": Layout(openpcdet.write, 16 / 15, one_cloud=True),
    "pcd": Layout(partial(clouds.write, suffix=".pcd"), 24 / 15),
    "npy": Layout(partial(clouds.write, suffix=".npy"), 20 / 15),
    "yolo": Layout(partial(yolo.write, polygons=False), 1, of_images=True),
    "yolo-seg": Layout(partial(yolo.write, polygons=True), 1.1, of_images=True),
    "bop": Layout(bop.write, 4, of_images=True),
    "hdf5": Layout(hdf5.write, 3, of_images=True),
}
FORMAT = Param("choice", "published", "Format", "The layout", choices={n: n for n in LAYOUTS})
CLOUDS = Param(
    "subset", None, "Clouds", "Which to export, if not all", choices={"scenes": "", "crops": ""}
)


def export_data_set(
    source: Path | str,
    destination: Path | str,
    format: str,
    wanted: list[str] | None = None,
    progress: Progress = lambda done, total: None,
) -> int:
    """Write a new folder, whole or not at all; returns the number of samples.

    Without `wanted`, it takes the clouds that the first sample has.
    """
    data, destination = open_data_set(source), Path(destination)
    layout = LAYOUTS[format := FORMAT.clean("format", format)]
    there = [output for output in CLOUDS.choices if data.cloud_path(0, output).exists()]
    outputs = list(CLOUDS.clean("clouds", wanted) or there)
    if layout.of_images:
        outputs = ["images"]
        for index in range(len(data)):
            if not data.file(index, RGB).exists():
                raise SynMotorError(
                    f"sample {index} of {source} has no images; add them with `synmotor generate "
                    f"--count {len(data)} --outputs images`"
                )
    if not outputs:
        raise SynMotorError(f"{source} has no clouds; add them with `synmotor generate`")
    if layout.one_cloud:
        outputs = outputs[-1:] if format == "published-flat" else outputs[:1]
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise SynMotorError(f"{destination} exists already; choose a new or empty folder")
    paths = (data.cloud_path(index, output) for index in range(len(data)) for output in outputs)
    needed = layout.growth * sum(path.stat().st_size for path in paths)
    refuse_too_little_disk(destination, needed)
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".synmotor-partial-", dir=destination.parent
    ) as staging:
        for done, _ in enumerate(layout.write(data, Path(staging), outputs), start=1):
            progress(done, len(data))
        destination.mkdir(exist_ok=True)
        for entry in Path(staging).iterdir():
            entry.rename(destination / entry.name)
    return len(data)

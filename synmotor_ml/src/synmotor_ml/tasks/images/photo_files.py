"""From a photo's file, and its depth if there is one, to a picture and the labels."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from PIL import Image

from ...config import PredictConfig
from ...data.camera import DEPTH_ENDINGS, camera_matrix, read_depth, read_intrinsics
from ...data.photos import PHOTO_ENDINGS, open_image
from ...data.scans import scans_in
from ...errors import InputError, about
from ...photo_predictor import PhotoPredictor
from ..base import FilePredictor
from ..runs import replacing
from .base import PhotoNetwork


def _place(path: Path) -> tuple[str, ...]:
    return tuple(part.casefold() for part in (*path.parent.parts, path.stem))


class PhotoInput(FilePredictor):
    """In a folder of depths, a photo's has its name, and lies in its subfolders or in none."""

    reads, noun = PHOTO_ENDINGS, "photos"

    def __init__(self, config: PredictConfig) -> None:
        self.unit, self.intrinsics = config.unit, None
        self._photo_folders = defaultdict[Path, set[Path]](set)  # that would take each depth file
        self._depth = Path(config.depth).expanduser() if config.depth else None
        self._depths, self.also_reads = defaultdict[tuple[str, ...], list[Path]](list), []
        if isinstance(config.intrinsics, str):
            self.also_reads = [Path(config.intrinsics).expanduser()]
            self.intrinsics = read_intrinsics(self.also_reads[0])
        elif config.intrinsics is not None:
            self.intrinsics = camera_matrix(config.intrinsics)
        if self._depth and not self._depth.exists():
            raise InputError(f"{self._depth} does not exist")
        if self._depth:
            files = scans_in(self._depth, DEPTH_ENDINGS) if self._depth.is_dir() else [self._depth]
            self.also_reads = [*self.also_reads, *files]
            for path in files:
                self._depths[_place(path)[len(self._depth.parts) :]].append(path)

    def check(self, source: Path, files: Sequence[Path], config: PredictConfig) -> None:
        if source.is_dir() and self._depth and not self._depth.is_dir():
            raise InputError("input is a folder, so depth must be one too")
        for photo in files:
            for path in self._depth_files(photo):
                self._photo_folders[path].add(photo.parent)

    def _depth_files(self, photo: Path) -> list[Path]:
        """Those whose path in the folder of depths is the longest end of the photo's."""
        parts = _place(photo.absolute())
        for start in range(len(parts)):
            if named := [p for p in self._depths.get(parts[start:], ()) if not p.samefile(photo)]:
                return named
        return []

    def depth_of(self, photo: Path) -> NDArray[Any] | None:
        if not (self._depth and self._depth.is_dir()):
            return read_depth(self._depth) if self._depth else None
        if len(named := self._depth_files(photo)) != 1:
            raise InputError(
                f"{photo}: {self._depth} has {len(named)} files of its name and subfolder, not one"
            )
        if len(self._photo_folders[named[0]]) > 1:
            raise InputError(
                f"{photo}: {named[0]} may belong to another photo of that name; "
                "give the depths the same subfolders as the photos"
            )
        return read_depth(named[0])


class PhotoFiles(PhotoInput):
    def __init__(self, network: PhotoNetwork, config: PredictConfig) -> None:
        super().__init__(config)
        self.predictor = PhotoPredictor(network, config.device, config.precision)
        self.writes = (".jpg", *["_labels.png"] * network.labels_pixels, ".json")

    def __call__(self, source: Path, outputs: Sequence[Path]) -> dict[str, Any]:
        photo, depth = open_image(source), self.depth_of(source)
        with about(source):
            result = self.predictor(photo, depth, self.intrinsics, self.unit)
        outputs[0].parent.mkdir(parents=True, exist_ok=True)
        with replacing(outputs[0]) as partial:
            result.picture().save(partial, quality=90)
        if result.labels is not None:
            with replacing(outputs[1]) as partial:
                Image.fromarray(result.labels).save(partial, compress_level=1)
        return result.summary

    def headline(self, summary: dict[str, Any]) -> str:
        drives = sorted({screw["drive"] for screw in summary["screws"] if "drive" in screw})
        kind = f"type {summary['type']}, " if "type" in summary else ""
        return f"{kind}{summary['cover_screws']} cover screws" + f" ({', '.join(drives)})" * bool(
            drives
        )

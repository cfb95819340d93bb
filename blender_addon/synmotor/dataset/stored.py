"""A finished data set, opened for reading."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import SynMotorError
from ..motor import Attributes
from ..sensors import Records
from .cloud_formats import read_ply
from .files import read_json
from .folder import FORMAT, FORMAT_VERSION, MANIFEST
from .generate import Run
from .sample import OUTPUTS
from .sample_folder import read_record, sample_folder
from .settings import Settings
from .tables import listed


@dataclass(frozen=True)
class DataSet:
    path: Path
    manifest: dict[str, Any]
    settings: Settings

    def __len__(self) -> int:
        return int(self.manifest["count"])

    def record(self, index: int) -> dict[str, Any]:
        return read_record(sample_folder(self.path, index))

    @property
    def views(self) -> int:
        return self.settings.camera.views

    def listed(self) -> Iterator[tuple[str, Attributes, str]]:
        """Each sample's id, motor and split."""
        motors = (Attributes(**self.record(index)["attributes"]) for index in range(len(self)))
        return listed(motors, self.views)

    def splits(self) -> list[str]:
        return [split for *_, split in self.listed()]

    def file(self, index: int, name: str) -> Path:
        return sample_folder(self.path, index) / name

    def cloud_path(self, index: int, output: str) -> Path:
        return self.file(index, OUTPUTS[output])

    def cloud(self, index: int, output: str) -> Records:
        return read_ply(self.cloud_path(index, output))


def open_data_set(path: Path | str) -> DataSet:
    path = Path(path)
    manifest = read_json(path / MANIFEST, "restore it") if (path / MANIFEST).is_file() else {}
    if manifest.get("format") != FORMAT:
        raise SynMotorError(f"{path} is not a SynMotor data set: it has no {MANIFEST} of ours")
    if (version := manifest.get("format_version")) != FORMAT_VERSION:
        raise SynMotorError(
            f"{path} has format version {version}; this SynMotor reads {FORMAT_VERSION}"
        )
    if not isinstance(manifest.get("count"), int) or not isinstance(manifest.get("settings"), dict):
        raise SynMotorError(f"{path / MANIFEST} is damaged: it has no count or settings")
    if manifest["count"] == 0:
        raise SynMotorError(f"{path} is not finished; run `synmotor generate` again to finish it")
    try:
        Run(count=manifest["count"])
        return DataSet(path, manifest, Settings.from_dict(manifest["settings"]))
    except SynMotorError as error:
        raise SynMotorError(f"{path / MANIFEST} is damaged: {error}") from None

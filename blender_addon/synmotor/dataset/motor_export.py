"""One motor as files: its meshes, its attribute table and its mask table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import SynMotorError
from ..motor import Motor, attributes_of
from ..params import Params, param
from .mesh_formats import FORMATS, MTL_NAME, UNITS_PER_METRE, looks_of, mtl
from .tables import attribute_tables

_FILES = {"both": "Joined and by Part", "joined": "Joined", "parts": "By Part"}


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Params):
    format: str = param(
        "choice", "obj", "Format", "Format of the mesh files",
        choices={extension: label for extension, (label, _) in FORMATS.items()},
    )  # fmt: skip
    files: str = param(
        "choice", "both", "Files", "One file of the motor, one file a part, or both", choices=_FILES
    )
    unit: str = param(
        "choice", "m", "Unit", "Unit of the coordinates; glTF is always in metres",
        choices={unit: unit for unit in UNITS_PER_METRE},
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format == "glb" and self.unit != "m":
            raise SynMotorError(f"glTF is always in metres, so its unit cannot be {self.unit}")

    def groups(self, parts: list[str]) -> dict[str, list[str]]:
        """File name -> the parts in it."""
        groups = {} if self.files == "parts" else {"motor": parts}
        if self.files != "joined":
            groups |= {name: [name] for name in parts}
        return {f"{name}.{self.format}": members for name, members in groups.items()}


def mesh_files(motor: Motor, options: ExportOptions) -> dict[str, bytes]:
    looks, (_, write) = looks_of(motor), FORMATS[options.format]
    files = {
        name: write([motor.parts[part] for part in parts], looks, options.unit)
        for name, parts in options.groups(list(motor.parts)).items()
    }
    return files | ({MTL_NAME: mtl(looks)} if options.format == "obj" else {})


def export_motor(
    motor: Motor,
    folder: Path | str,
    options: ExportOptions | None = None,
    meshes: Mapping[str, bytes] | None = None,
) -> list[Path]:
    """Write into `folder`, unless that would replace a file. `meshes` stand in for our own."""
    files = dict(meshes or mesh_files(motor, options or ExportOptions()))
    files |= attribute_tables([attributes_of(motor.spec)])
    paths = [Path(folder) / name for name in files]
    for path in paths:
        if path.exists() or path.is_symlink():
            raise SynMotorError(f"{path} exists already; choose another folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, data in zip(paths, files.values(), strict=True):
        path.write_bytes(data)
    return paths

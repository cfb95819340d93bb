"""One motor as files: its meshes, its attribute table and its mask table."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import SynMotorError
from ..motor import Motor, attributes_of
from ..params import Params, param, unit_param
from .files import refuse_existing
from .mesh_formats import FORMATS, MeshWriter, Textures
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
    unit: str = unit_param("Unit of the coordinates; glTF is always in metres")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format == "glb" and self.unit != "m":
            raise SynMotorError(f"glTF is always in metres, so its unit cannot be {self.unit}")


def mesh_files(
    motor: Motor, options: ExportOptions, textures: Textures | None = None
) -> dict[str, bytes]:
    writer, (_, write) = MeshWriter(motor, options.unit, textures), FORMATS[options.format]
    groups = {} if options.files == "parts" else {"motor": list(motor.parts.values())}
    if options.files != "joined":
        groups |= {name: [part] for name, part in motor.parts.items()}
    files = {f"{name}.{options.format}": write(writer, parts) for name, parts in groups.items()}
    return files | (writer.obj_companions() if options.format == "obj" else {})


def export_motor(
    motor: Motor,
    folder: Path | str,
    options: ExportOptions | None = None,
    textures: Textures | None = None,
) -> list[Path]:
    """Write into `folder`, unless that would replace a file."""
    files = mesh_files(motor, options or ExportOptions(), textures)
    files |= attribute_tables([attributes_of(motor.spec)])
    paths = [Path(folder) / name for name in files]
    refuse_existing(paths, "choose another folder")
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, data in zip(paths, files.values(), strict=True):
        path.write_bytes(data)
    return paths

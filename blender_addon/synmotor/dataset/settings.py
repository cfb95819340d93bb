"""Everything besides the seed that decides what a data set holds."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import SynMotorError
from ..motor import Population
from ..params import Param, section
from ..scene import Staging
from ..scene.look import ImageRanges
from ..sensors import SENSORS, Sensor, SensorChoice
from .files import read_toml, sha256

_AGED = (0.0, 0.7)
PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "benchmark": {},
    "randomized": {
        "motor": {"pot_rust": _AGED, "screw_rust": _AGED, "dirt": _AGED, "wear": _AGED},
        "dismantle": {
            "screw_missing": 0.15, "screw_backed_out": 0.15,
            "cover_off": 0.25, "gears_out": 0.08, "pot_off": 0.05,
        },
        "pose": {"rotation_x_deg": (-20, 20), "rotation_y_deg": (-7, 7), "rotation_z_deg": (-7, 7)},
        "fixture": {"varied": 0.8, "clutter": (0, 12), "occluders": (0, 2)},
        "camera": {
            "distance_cm": (55, 100), "tilt_deg": (0, 35), "roll_deg": (-180, 180), "aim_cm": 2,
        },
        "sensor": {"name": ("benchmark", "structured_light", "kinect")},
        "image": {
            "materials": 1, "light_kelvin": (4000, 9500), "exposure_stops": (-1, 0.8),
            "blur_px": (0, 1.2), "noise_levels": (0, 5),
        },
    },
}  # fmt: skip
PRESET = Param(
    "choice", "benchmark", "Preset", "The settings to start from",
    choices={name: name.title() for name in PRESETS},
)  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Settings(Staging, Population):
    """The defaults are the benchmark."""

    sensor: SensorChoice = section(SensorChoice)
    image: ImageRanges = section(ImageRanges)

    def portable(self) -> "Settings":
        """As a data set records them: with the fixture's content in place of its path."""
        mesh = self.fixture.mesh and f"sha256:{sha256(Path(self.fixture.mesh))}"
        return replace(self, fixture=replace(self.fixture, mesh=mesh))


def _lower(table: Any) -> Any:
    return (
        {key.lower(): value for key, value in table.items()} if isinstance(table, dict) else table
    )


def read_settings(path: Path | str | None = None, preset: str | None = None) -> Settings:
    """A preset, changed by a TOML file with a table for each section. The file may name it too."""
    values = _lower(read_toml(Path(path))) if path else {}
    try:
        named = values.pop("preset", PRESET.default)
        for name, table in PRESETS[PRESET.clean("preset", preset or named)].items():
            given = _lower(values.get(name, {}))
            values[name] = table | given if isinstance(given, dict) else given
        settings = Settings.from_dict(values)
    except SynMotorError as error:
        raise SynMotorError(f"{path}: {error}" if path else str(error)) from None
    if path and settings.fixture.mesh:
        mesh = Path(path).absolute().parent / Path(settings.fixture.mesh).expanduser()
        settings = replace(settings, fixture=replace(settings.fixture, mesh=str(mesh)))
    return settings


def read_sensor(source: Path | str, **changes: Any) -> Sensor:
    """A built-in sensor by its name, or the one in a settings file's [sensor] table."""
    name = str(source).lower()
    if name in SENSORS:
        return replace(SENSORS[name], **changes)
    if not Path(source).is_file():
        raise SynMotorError(
            f"{source} is neither a file nor one of the sensors {', '.join(SENSORS)}"
        )
    if "sensor" not in _lower(read_toml(Path(source))):
        raise SynMotorError(f"{source} has no [sensor] table")
    sensors = read_settings(source).sensor.sensors()
    if len(sensors) > 1:
        raise SynMotorError(f"{source} names {len(sensors)} sensors, and a scan takes one")
    return replace(*sensors.values(), **changes)

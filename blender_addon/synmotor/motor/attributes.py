"""The benchmark's attributes of a motor."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .layout import Layout
from .spec import MotorSpec


def _xyz(name: str, unit: str = "cm") -> list[str]:
    return [f"{name}_{axis}_{unit}" for axis in "xyz"]


COLUMNS = (
    "bottom_length_cm",
    "sub_bottom_length_cm",
    "lower_gear_diameter_cm",
    "upper_gear_diameter_cm",
    *_xyz("lower_gear"),
    *_xyz("upper_gear"),
    *(column for slot in range(1, 6) for column in _xyz(f"screw_{slot}")),
    *_xyz("rotation", "deg"),
)


@dataclass(frozen=True)
class Attributes:
    """`values` holds the valid columns only; a table gives the others 0 and mask 0."""

    type: int
    cover_screws: int
    values: dict[str, float]


def attributes_of(spec: MotorSpec, rotation_deg: Sequence[float] = (0, 0, 0)) -> Attributes:
    layout = Layout(spec)
    values: dict[str, float] = {}

    def put(columns: Iterable[str], numbers: Iterable[float]) -> None:
        for column, number in zip(columns, numbers, strict=True):
            values[column] = round(float(number), 5) + 0.0  # + 0.0 turns -0.0 into 0.0

    if not spec.pot_off:
        put(COLUMNS[:2], (spec.bottom_length_cm, spec.sub_bottom_length_cm))
    for well in layout.wells:
        put([f"{well.name}_gear_diameter_cm"], [2 * well.radius])
        if not spec.gears_out:
            put(_xyz(f"{well.name}_gear"), layout.to_motor(well.centre, well.centre_height))
    screws = layout.cover_screw_positions()
    for slot, position in screws.items():
        put(_xyz(f"screw_{slot}"), position)
    put(_xyz("rotation", "deg"), rotation_deg)
    return Attributes(spec.type, len(screws), values)

"""The inverse of `attributes_of`: a spec that has the given attributes."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from ..errors import SynMotorError
from ..randomness import stream
from .attributes import COLUMNS, attributes_of
from .layout import SCREW_TOP, head_turn_matrix, well_centres
from .sampling import ATTEMPTS, Population, draw_values, drawn_once
from .spec import HEAD_TURNS, TWO_GEARS, MotorSpec

TOLERANCE_CM = 0.01
_SLOTS = range(1, 6)
Values = Mapping[str, float]


class BadAttribute(SynMotorError):
    def __init__(self, column: str, message: str) -> None:
        super().__init__(message)
        self.column = column


def spec_from_attributes(given: Values, seed: int, index: int, population: Population) -> MotorSpec:
    """`given` is by column. Zeros mean that a part is absent; what is left out is drawn.

    The spec's attributes are checked against every value given.
    """
    fixed = _read_off(given)
    rng = stream("table", seed, index)
    kept = drawn_once(fixed["type"], population, rng, stream("dismantle", seed, index)) | fixed
    for _ in range(ATTEMPTS):
        values = draw_values(kept, population.motor, rng)
        refusals = []
        # The drawn turn of the head comes first, so that it stays unless the row says otherwise.
        turns = [(values["head_turn_deg"], values["mirrored"]), *product(HEAD_TURNS, (False, True))]
        for turn, mirrored in turns:
            try:
                turned = values | {"head_turn_deg": turn, "mirrored": mirrored}
                return _checked(given, turned | _placed(given, turned))
            except _Mismatch as mismatch:
                refusals.append((mismatch.distance, mismatch.error))
    raise min(refusals, key=lambda refusal: refusal[0])[1]


class _Mismatch(Exception):
    """Of all the turns of the head, the one that came nearest explains what is wrong."""

    def __init__(self, distance: float, error: SynMotorError) -> None:
        self.distance, self.error = distance, error


def _clean(name: str, value: float, column: str | None = None) -> Any:
    try:
        whole = int(value) if float(value).is_integer() else value
        return MotorSpec.declared()[name].clean(name, whole)
    except SynMotorError as error:
        raise BadAttribute(column or name, str(error)) from None


def _point(given: Values, name: str) -> list[float] | None:
    """None if left open, and empty if absent."""
    point = [given[column] for axis in "xyz" if (column := f"{name}_{axis}_cm") in given]
    if point and not any(point):
        return [] if f"{name}_z_cm" in given else None
    return point if len(point) == 3 else None


def _read_off(given: Values) -> dict[str, Any]:
    """The parameters that need no geometry to be found."""
    fixed = {"type": _clean("type", given["type"])}
    if "bottom_length_cm" in given:
        fixed["pot_off"] = given["bottom_length_cm"] == 0
    if "lower_gear_z_cm" in given:
        fixed["gears_out"] = given["lower_gear_z_cm"] == 0
    sizes = list(COLUMNS[2:4] if fixed["type"] in TWO_GEARS else COLUMNS[2:3])
    sizes += [] if fixed.get("pot_off") else COLUMNS[:2]
    fixed |= {size: _clean(size, given[size]) for size in sizes if size in given}

    screws = {slot: _point(given, f"screw_{slot}") for slot in _SLOTS}
    count, most = given.get("cover_screws"), 5 if fixed["type"] in TWO_GEARS else 4
    if count is not None and count not in range(most + 1):
        raise BadAttribute("cover_screws", f"this type has 0 to {most} cover screws, not {count:g}")
    present = [slot for slot, point in screws.items() if point]
    if present and present[-1] > most:
        raise BadAttribute(f"screw_{present[-1]}_x_cm", f"this type has {most} screws at most")
    if count is not None or present:
        open_slots = [slot for slot, point in screws.items() if point is None]
        present += open_slots[: max(int(count or 0) - len(present), 0)]
        fixed |= {f"screw_{slot}_state": "in" if slot in present else "missing" for slot in _SLOTS}
        fixed |= {"cover_screws": max([3, *present]), "cover_off": not present}
        if present:
            fixed.setdefault("gears_out", False)
    return fixed


def _placed(given: Values, values: dict[str, Any]) -> dict[str, Any]:
    """The parameters that put the gears and screws where they are given."""
    placed: dict[str, Any] = {}
    two_gears = values["type"] in TWO_GEARS
    top = values["bottom_length_cm"] + values["sub_bottom_length_cm"]
    if gear_z := given.get("lower_gear_z_cm"):
        if values["pot_off"]:  # its length is not known, so it is chosen to fit
            top = gear_z - values["lower_gear_offset_cm"]
            placed["bottom_length_cm"] = round(top - values["sub_bottom_length_cm"], 5)
        placed["lower_gear_offset_cm"] = round(gear_z - top, 5)
    lower, upper = well_centres(values | placed)
    unturn = head_turn_matrix(values["head_turn_deg"], values["mirrored"]).T
    for slot in _SLOTS:
        if not (point := _point(given, f"screw_{slot}")):
            continue
        u, y, v = unturn @ np.array(point)
        if (lift := round(-y - SCREW_TOP[values["type"]], 5)) > TOLERANCE_CM:
            placed |= {f"screw_{slot}_state": "backed_out", "back_out_cm": lift}
        if slot == 3 and not two_gears:
            placed["one_gear_screw_3_offset_cm"] = round(v - top, 5)
            continue
        centre = upper if two_gears and slot > 2 else lower
        angle = round(math.degrees(math.atan2(v - centre[1], u - centre[0])) % 360, 4)
        placed[f"{'' if two_gears else 'one_gear_'}screw_{slot}_angle_deg"] = angle
    return placed


def _column_of(name: str) -> str:
    """The column that a placed parameter was worked out from."""
    slot = next((digit for digit in name if digit.isdigit()), None)
    return f"screw_{slot}_z_cm" if slot else "lower_gear_z_cm"


def _checked(given: Values, values: dict[str, Any]) -> MotorSpec:
    if values["type"] not in TWO_GEARS:
        values = values | {"screw_5_state": "in"}
    for name in "lower_gear_offset_cm", "bottom_length_cm", "one_gear_screw_3_offset_cm":
        try:
            if name in values:
                _clean(name, values[name], _column_of(name))
        except BadAttribute as error:
            raise _Mismatch(0, error) from None
    try:
        spec = MotorSpec(**values)
    except SynMotorError as error:
        raise _Mismatch(math.inf, error) from None
    attributes = attributes_of(spec)
    actual = {"cover_screws": attributes.cover_screws} | attributes.values
    errors = {
        column: abs(given[column] - actual.get(column, 0))
        for column in ("cover_screws", *COLUMNS[:-3])
        if column in given
    }
    if errors and errors[worst := max(errors, key=errors.__getitem__)] > TOLERANCE_CM:
        message = (
            f"{given[worst]:g} does not fit the rest of the row, "
            f"which makes it {actual.get(worst, 0):g}"
        )
        raise _Mismatch(sum(errors.values()), BadAttribute(worst, message))
    return spec

"""The inverse of `attributes_of`: a spec that has the given attributes."""

import math
from collections.abc import Mapping
from itertools import product
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import numpy as np

from ..errors import SynMotorError
from ..randomness import stream
from .attributes import COLUMNS, attributes_of
from .layout import SCREW_TOP, head_turn_matrix, well_centres
from .sampling import ATTEMPTS, Population, draw_values, drawn_once
from .spec import HEAD_TURNS, TWO_GEARS, MotorSpec

TOLERANCE_CM = 0.01
_SLOTS = range(1, 6)
_TURNS = list(product(HEAD_TURNS, (False, True)))
_DEFAULTS = MotorSpec().to_dict()
_WORKED_OUT_FROM = {
    "lower_gear_offset_cm": "lower_gear_z_cm",
    "bottom_length_cm": "lower_gear_z_cm",
    "one_gear_screw_3_offset_cm": "screw_3_z_cm",
}
Values = Mapping[str, float]


class _Misfit(NamedTuple):
    error: float
    column: str
    given: float
    actual: float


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
    pot_unknown = kept.get("pot_off") and given.get("lower_gear_z_cm")
    for attempt in range(2 * ATTEMPTS if pot_unknown else ATTEMPTS):
        values = _DEFAULTS | draw_values(kept, population.motor, rng)
        if attempt >= ATTEMPTS:
            values |= _any_pot(given["lower_gear_z_cm"], rng)
        try:
            return _checked(*_best_turn(given, values))
        except SynMotorError as error:
            refusal = error
    raise refusal


def _any_pot(gear_z: float, rng: np.random.Generator) -> dict[str, float]:
    """For a pot that is off, and that no motor of the population could have had."""
    names = "lower_gear_offset_cm", "sub_bottom_length_cm", "bottom_length_cm"
    offset, stub, pot = (MotorSpec.declared()[name] for name in names)
    # Drawn past its limits, so that these themselves come up too.
    drawn = np.clip(rng.uniform(offset.low - 0.5, offset.high + 0.5), offset.low, offset.high)
    left = np.clip(gear_z - drawn - (pot.low + pot.high) / 2, stub.low, stub.high)
    return {names[0]: round(float(drawn), 4), names[1]: round(float(left), 4)}


def _best_turn(given: Values, values: dict[str, Any]) -> tuple[dict[str, Any], list[_Misfit]]:
    """The head's turn that fits the row best. The drawn one stays, if it fits."""
    tried = []
    for turn, mirrored in [(values["head_turn_deg"], values["mirrored"]), *_TURNS]:
        turned = values | {"head_turn_deg": turn, "mirrored": mirrored}
        turned |= _placed(given, turned)
        tried.append((turned, _misfits(given, turned)))
        if not tried[-1][1]:
            break
    return min(tried, key=lambda attempt: len(attempt[1]))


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


def _misfits(given: Values, values: dict[str, Any]) -> list[_Misfit]:
    # Not yet a spec: a wrong cell is to be named before what it makes unbuildable.
    attributes = attributes_of(cast(MotorSpec, SimpleNamespace(**values)))
    actual = {"cover_screws": attributes.cover_screws} | attributes.values
    return [
        _Misfit(error, column, given[column], actual.get(column, 0))
        for column in ("cover_screws", *COLUMNS[:-3])
        if column in given and (error := abs(given[column] - actual.get(column, 0))) > TOLERANCE_CM
    ]


def _checked(values: dict[str, Any], misfits: list[_Misfit]) -> MotorSpec:
    for name, column in _WORKED_OUT_FROM.items():
        _clean(name, values[name], column)
    if misfits:
        _, column, given, actual = max(misfits)
        message = f"{given:g} does not fit the rest of the row, which makes it {actual:g}"
        raise BadAttribute(column, message)
    return MotorSpec(**values)

"""Draw random motors; the defaults are the benchmark's distribution."""

from dataclasses import dataclass, replace
from typing import Any

from numpy.random import Generator

from ..errors import SynMotorError
from ..params import MAX_SEED, Params, Span, param, section
from ..randomness import stream
from .spec import TWO_GEARS, MotorSpec

ATTEMPTS = 200
_LOWER_SCREWS = ((190, 230), (310, 350))
_UPPER_SCREWS = {3: ((0, 210),), 4: ((0, 105), (126, 210)), 5: ((0, 70), (85, 140), (154, 210))}
_ONE_GEAR_SCREWS = {
    "one_gear_screw_1_angle_deg": (210, 225),
    "one_gear_screw_2_angle_deg": (70, 110),
    "one_gear_screw_3_offset_cm": (1.7, 4.0),
    "one_gear_screw_4_angle_deg": (130, 190),
}
_SCREW_COUNTS = {**dict.fromkeys(TWO_GEARS, (3, 4, 4, 5)), 3: (3, 4), 4: (3,)}


def _drawn(name: str, default: tuple[Any, ...] | None = None) -> Any:
    """What to draw the spec's parameter `name` from; limits and help are that parameter's."""
    declared = MotorSpec.declared()[name]
    kind = "subset" if declared.choices else "span"
    default = default or tuple(declared.choices)
    drawn = replace(declared, kind=kind, default=default)  # type: ignore[arg-type]
    return param(**vars(drawn))


def _share(label: str, help: str, default: float = 0.0) -> Any:
    return param("number", default, label, help)


@dataclass(frozen=True, kw_only=True)
class MotorRanges(Params):
    """Each span is drawn from uniformly, and each list's entries are equally frequent."""

    type: tuple[int, ...] = _drawn("type")
    bottom_length_cm: Span = _drawn("bottom_length_cm", (6.2, 8.0))
    sub_bottom_length_cm: Span = _drawn("sub_bottom_length_cm", (0.6, 2.0))
    lower_gear_diameter_cm: Span = _drawn("lower_gear_diameter_cm", (3.5, 4.5))
    lower_gear_offset_cm: Span = _drawn("lower_gear_offset_cm", (3.6, 4.2))
    upper_gear_diameter_cm: Span = _drawn("upper_gear_diameter_cm", (5.0, 6.5))
    arm_height_cm: Span = _drawn("arm_height_cm", (0.9, 1.4))
    top_eye_height_cm: Span = _drawn("top_eye_height_cm", (6.3, 8.0))
    side_eye_height_cm: Span = _drawn("side_eye_height_cm", (2.0, 6.0))
    tooth_inclination_deg: Span = _drawn("tooth_inclination_deg", (-20.0, 20.0))
    head_turn_deg: tuple[int, ...] = _drawn("head_turn_deg", (0,))
    screw_head_diameter_cm: Span = _drawn("screw_head_diameter_cm", (0.7, 0.8))
    screw_drive: tuple[str, ...] = _drawn("screw_drive")
    finish: tuple[str, ...] = _drawn("finish", ("textured",))
    pot_rust: Span = _drawn("pot_rust", (0.0, 0.3))
    screw_rust: Span = _drawn("screw_rust", (0.0, 0.3))
    dirt: Span = _drawn("dirt", (0.0, 0.3))
    wear: Span = _drawn("wear", (0.0, 0.3))
    mirrored: float = _share("Mirrored", "Share of motors with a mirrored gear head")
    random_drive_angles: float = _share(
        "Random Drive Angles", "Share of motors whose screws are each turned differently", 1.0
    )


@dataclass(frozen=True, kw_only=True)
class DismantleRanges(Params):
    """Each is drawn on its own. A part also takes off whatever must go before it."""

    screw_missing: float = _share("Screws Missing", "Share of screws that are gone")
    screw_backed_out: float = _share(
        "Screws Backed Out", "Share of the remaining screws that are partly unscrewed"
    )
    back_out_cm: Span = _drawn("back_out_cm", (0.1, 0.6))
    cover_off: float = _share("Cover Off", "Share of motors without their cover")
    gears_out: float = _share("Gears Out", "Share of motors without their gears")
    pot_off: float = _share("Pot Off", "Share of motors without their pole pot")


@dataclass(frozen=True, kw_only=True)
class Population(Params):
    """The motors that a data set is drawn from."""

    motor: MotorRanges = section(MotorRanges)
    dismantle: DismantleRanges = section(DismantleRanges)


def sample_spec(seed: int, index: int = 0, population: Population | None = None) -> MotorSpec:
    """Motor number `index` of `seed`. Types take turns, so they are equally frequent."""
    population = population or Population()
    types = population.motor.type
    rng = stream("motor", seed, index)
    kept = drawn_once(types[index % len(types)], population, rng, stream("dismantle", seed, index))
    for _ in range(ATTEMPTS):
        try:
            return MotorSpec(**draw_values(kept, population.motor, rng))
        except SynMotorError as error:
            refusal = error
    raise SynMotorError(f"the [motor] ranges gave no motor in {ATTEMPTS} draws; {refusal}")


def drawn_once(
    motor_type: int, population: Population, rng: Generator, dismantling: Generator
) -> dict[str, Any]:
    """What a retry keeps: drawing these again would favour motors with few screws."""
    return {
        "type": motor_type,
        "seed": int(rng.integers(MAX_SEED)),
        "cover_screws": int(rng.choice(_SCREW_COUNTS[motor_type])),
        **_draw_dismantling(population.dismantle, dismantling),
    }


def draw_values(kept: dict[str, Any], ranges: MotorRanges, rng: Generator) -> dict[str, Any]:
    """The rest of a spec, which may still be one that cannot be built."""
    return _draw(ranges, rng) | _draw_screws(kept["type"], kept["cover_screws"], rng) | kept


def _draw_dismantling(ranges: DismantleRanges, rng: Generator) -> dict[str, Any]:
    drawn = _draw(ranges, rng)
    for name in MotorSpec.declared():
        if name.endswith("_state"):
            missing, backed_out = rng.random(2) < (ranges.screw_missing, ranges.screw_backed_out)
            drawn[name] = "missing" if missing else "backed_out" if backed_out else "in"
    return drawn


def _uniform(span: Span, rng: Generator) -> float:
    # Four decimals survive a table and Blender's single-precision sliders unchanged.
    return round(rng.uniform(*span), 4)


def _draw(ranges: Params, rng: Generator) -> dict[str, Any]:
    """A value for each parameter of the spec that `ranges` names."""
    drawn: dict[str, Any] = {}
    of_spec = MotorSpec.declared()
    for name, declared in ranges.declared().items():
        source = getattr(ranges, name)
        if declared.kind == "span":
            drawn[name] = _uniform(source, rng)
        elif declared.kind == "subset":
            drawn[name] = source[rng.integers(len(source))]
        elif name in of_spec:
            drawn[name] = bool(rng.random() < source)
    return drawn


def _draw_screws(motor_type: int, count: int, rng: Generator) -> dict[str, float]:
    if motor_type not in TWO_GEARS:
        return {name: _uniform(span, rng) for name, span in _ONE_GEAR_SCREWS.items()}
    spans = enumerate(_LOWER_SCREWS + _UPPER_SCREWS[count], start=1)
    return {f"screw_{slot}_angle_deg": _uniform(span, rng) for slot, span in spans}

"""Everything that defines one motor."""

from dataclasses import dataclass
from typing import Any

from ..params import MAX_SEED, Params, param
from .feasibility import check_buildable
from .layout import Layout

TYPES = {
    0: "Two gears, long arm",
    1: "Two gears, wide arm",
    2: "Two gears, plain",
    3: "One gear, mounting plate",
    4: "One gear, plain",
}
PUBLISHED_TYPE_NAMES = ("TypeA0", "TypeA1", "TypeA2", "TypeB0", "TypeB1")
TWO_GEARS = (0, 1, 2)
ONE_GEAR = (3, 4)
DRIVES = {"torx": "Torx", "slot": "Slot", "cross": "Cross", "hex": "Hex"}
HEAD_TURNS = {0: "0°", 90: "90°", 180: "180°", 270: "270°"}
FINISHES = {"grey": "Grey", "plain": "Plain", "textured": "Textured"}
SCREW_STATES = {"in": "In", "backed_out": "Backed Out", "missing": "Missing"}


def _length(default: float, label: str, help: str, low: float, high: float, **more: Any) -> Any:
    return param("number", default, label, help, low, high, "cm", **{"group": "motor", **more})


def _screw_angle(default: float, slot: int, gear: str, types: tuple[int, ...]) -> Any:
    help = f"Where cover screw {slot} stands round the {gear}, from +x towards +z"
    label = f"Screw {slot} Angle"
    return param("number", default, label, help, -90, 360, "deg", group="screws", types=types)


def _screw_state(label: str) -> Any:
    help = "Whether this screw is tight, partly unscrewed or gone"
    return param("choice", "in", label, help, choices=SCREW_STATES, group="dismantle")


def _amount(label: str, help: str) -> Any:
    return param("number", 0.0, label, f"{help}, from none to all over", group="appearance")


@dataclass(frozen=True, kw_only=True)
class MotorSpec(Params):
    """A motor that can be built; any other is refused with the reason."""

    type: int = param("choice", 0, "Type", "Gears and cover", choices=TYPES, group="motor")
    seed: int = param(
        "whole", 0, "Seed", "Chooses the detail: ribs, hubs, plug, screw heads and walls",
        0, MAX_SEED,
    )  # fmt: skip

    bottom_length_cm: float = _length(7.0, "Pot Length", "Pole pot without its stub", 4, 12)
    sub_bottom_length_cm: float = _length(1.2, "Stub Length", "Stub at the pot's end", 0.3, 4)
    lower_gear_diameter_cm: float = _length(
        4.0, "Lower Gear", "Outer diameter of the lower gear well", 3, 5
    )
    lower_gear_offset_cm: float = _length(
        3.9, "Gear Offset", "From the pot's top to the lower gear's axis", 3.2, 6
    )
    upper_gear_diameter_cm: float = _length(
        5.6, "Upper Gear", "Outer diameter of the upper gear well", 4.5, 8, types=TWO_GEARS
    )
    arm_height_cm: float = _length(
        1.2, "Arm Height", "How far the arm's eyes rise above the cover", 0.6, 2.5, types=(0, 1)
    )
    top_eye_height_cm: float = _length(
        7.2, "Top Eye", "From the pot's top to the mounting plate's top eye", 5, 10, types=(3,)
    )
    side_eye_height_cm: float = _length(
        3.6, "Side Eye", "From the pot's top to the mounting plate's side eye", 2, 7, types=(3,)
    )
    tooth_inclination_deg: float = param(
        "number", 12.0, "Tooth Inclination", "Helix angle of the pinion and the upper gear",
        -20, 20, "deg", group="motor",
    )  # fmt: skip
    head_turn_deg: int = param(
        "choice", 0, "Head Turn", "Turn of the gear head about the shaft",
        choices=HEAD_TURNS, group="motor",
    )  # fmt: skip
    mirrored: bool = param(
        "flag", False, "Mirrored", "Put the gears on the shaft's other side", group="motor"
    )

    cover_screws: int = param(
        "whole", 3, "Cover Screws", "Screws of the complete motor; one gear takes four at most",
        3, 5, group="screws",
    )  # fmt: skip
    screw_1_angle_deg: float = _screw_angle(210, 1, "lower gear", TWO_GEARS)
    screw_2_angle_deg: float = _screw_angle(330, 2, "lower gear", TWO_GEARS)
    screw_3_angle_deg: float = _screw_angle(50, 3, "upper gear", TWO_GEARS)
    screw_4_angle_deg: float = _screw_angle(130, 4, "upper gear", TWO_GEARS)
    screw_5_angle_deg: float = _screw_angle(190, 5, "upper gear", TWO_GEARS)
    one_gear_screw_1_angle_deg: float = _screw_angle(217, 1, "gear", ONE_GEAR)
    one_gear_screw_2_angle_deg: float = _screw_angle(90, 2, "gear", ONE_GEAR)
    one_gear_screw_3_offset_cm: float = _length(
        2.8, "Screw 3 Offset", "From the pot's top to cover screw 3, beside the shaft", 1.6, 6,
        group="screws", types=ONE_GEAR,
    )  # fmt: skip
    one_gear_screw_4_angle_deg: float = _screw_angle(160, 4, "gear", ONE_GEAR)
    screw_head_diameter_cm: float = _length(
        0.75, "Head Diameter", "Diameter of the cover screws' heads", 0.6, 0.8, group="screws"
    )
    screw_drive: str = param(
        "choice", "torx", "Drive", "The bit that fits the screws", choices=DRIVES, group="screws"
    )
    random_drive_angles: bool = param(
        "flag", True, "Random Drive Angles", "Turn each screw by an angle of its own",
        group="screws",
    )  # fmt: skip

    finish: str = param(
        "choice", "textured", "Finish", "One grey, one colour a material, or procedural textures",
        choices=FINISHES, group="appearance",
    )  # fmt: skip
    pot_rust: float = _amount("Pot Rust", "Rust on the pole pot")
    screw_rust: float = _amount("Screw Rust", "Rust on the screws")
    dirt: float = _amount("Dirt", "Dust and grime on the outside")
    wear: float = _amount("Wear", "Scratches and scuffs on the outside")

    screw_1_state: str = _screw_state("Screw 1")
    screw_2_state: str = _screw_state("Screw 2")
    screw_3_state: str = _screw_state("Screw 3")
    screw_4_state: str = _screw_state("Screw 4")
    screw_5_state: str = _screw_state("Screw 5")
    side_screw_1_state: str = _screw_state("Side Screw 1")
    side_screw_2_state: str = _screw_state("Side Screw 2")
    back_out_cm: float = _length(
        0.4, "Backed Out By", "How far a backed-out screw stands proud", 0.05, 0.65,
        group="dismantle",
    )  # fmt: skip
    cover_off: bool = param(
        "flag", False, "Cover Off", "Remove the cover and its screws", group="dismantle"
    )
    gears_out: bool = param(
        "flag", False, "Gears Out", "Remove the gears, and the cover over them", group="dismantle"
    )
    pot_off: bool = param(
        "flag", False, "Pot Off", "Remove the pole pot, its magnets and the side screws",
        group="dismantle",
    )  # fmt: skip

    def __post_init__(self) -> None:
        super().__post_init__()
        check_buildable(Layout(self))

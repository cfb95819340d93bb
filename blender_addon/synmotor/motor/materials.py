"""What things are made of, as plain data that Blender and the mesh writers both read."""

from dataclasses import dataclass, replace

from .spec import MotorSpec

Colour = tuple[float, float, float]  # linear

RUST: Colour = (0.13, 0.042, 0.015)
DIRT: Colour = (0.13, 0.11, 0.085)
DIRT_OPACITY = 0.6


@dataclass(frozen=True)
class Material:
    """`pattern` names the procedural texture; None is one even colour."""

    name: str
    colour: Colour
    metallic: float
    roughness: float
    pattern: str | None = None


@dataclass(frozen=True)
class Ageing:
    """The shares of a part's surface that are rusty, dirty and worn."""

    rust: float = 0
    dirt: float = 0
    wear: float = 0


GREY = Material("grey", (0.5, 0.5, 0.5), 0, 0.5)
MATERIALS = {
    material.name: material
    for material in (
        Material("housing_plastic", (0.016, 0.016, 0.018), 0, 0.42, "grain"),
        Material("connector_plastic", (0.74, 0.68, 0.42), 0, 0.4, "grain"),
        Material("gear_plastic", (0.82, 0.8, 0.74), 0, 0.35, "grain"),
        Material("pot_steel", (0.56, 0.55, 0.5), 1, 0.36, "drawn"),
        Material("screw_steel", (0.66, 0.66, 0.68), 1, 0.3, "grain"),
        Material("steel", (0.45, 0.46, 0.48), 1, 0.33, "laminated"),
        Material("copper", (0.75, 0.24, 0.09), 1, 0.28, "wound"),
        Material("brass", (0.8, 0.58, 0.22), 1, 0.3, "grain"),
        Material("ferrite", (0.06, 0.06, 0.065), 0, 0.7, "grain"),
        Material("carbon", (0.025, 0.022, 0.02), 0, 0.6, "grain"),
        Material("fixture_aluminium", (0.72, 0.73, 0.75), 1, 0.45, "grain"),
        Material("fixture_steel", (0.09, 0.09, 0.1), 1, 0.45, "grain"),
        Material("fixture_blue", (0.16, 0.38, 0.66), 0, 0.35, "grain"),
        Material("fixture_white", (0.72, 0.72, 0.7), 0, 0.4, "grain"),
        Material("floor", (0.42, 0.42, 0.41), 0, 0.7, "grain"),
    )
}
_INSIDE = ("magnet", "armature", "lower_gear", "upper_gear")


def material_of(name: str, finish: str) -> Material:
    if finish == "grey":
        return GREY
    material = MATERIALS[name]
    return material if finish == "textured" else replace(material, pattern=None)


def ageing_of(kind: str, spec: MotorSpec) -> Ageing:
    """`kind` is a part's class. Only the textured finish ages, and only on the outside."""
    if spec.finish != "textured" or kind in _INSIDE:
        return Ageing()
    rust = spec.pot_rust if kind == "pole_pot" else spec.screw_rust if "screw" in kind else 0
    return Ageing(rust, spec.dirt, spec.wear)


def averaged(material: Material, ageing: Ageing) -> Material:
    """The one even material that looks like the aged one from afar, for files without textures."""
    look = (*material.colour, material.metallic, material.roughness)
    for colour, share in (RUST, ageing.rust), (DIRT, ageing.dirt * DIRT_OPACITY):
        look = tuple(a + (b - a) * share for a, b in zip(look, (*colour, 0, 0.85), strict=True))
    return Material(material.name, (look[0], look[1], look[2]), look[3], look[4])

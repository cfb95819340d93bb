"""What things are made of, as plain data that Blender and the mesh writers both read."""

from dataclasses import dataclass, replace

from .spec import MotorSpec

Colour = tuple[float, float, float]  # linear

RUST: Colour = (0.13, 0.042, 0.015)
DIRT: Colour = (0.11, 0.095, 0.075)
DIRT_OPACITY = 0.5
DULL = 0.85  # the roughness of both
AGEING = ("pot_rust", "screw_rust", "dirt", "wear")  # the spec's amounts


@dataclass(frozen=True)
class Material:
    """`pattern` names the procedural texture; None is one even colour.

    `rust` names the spec's amount that applies. Dirt and wear reach only what is `outside`.
    """

    name: str
    colour: Colour
    metallic: float
    roughness: float
    pattern: str | None = None
    outside: bool = False
    rust: str | None = None
    recessed: bool = False  # its narrow hollows hold grime

    @property
    def srgb(self) -> tuple[int, ...]:
        """The colour as three bytes."""
        curve = (
            12.92 * c if c < 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in self.colour
        )
        return tuple(min(round(255 * channel), 255) for channel in curve)


GREY = Material("grey", (0.5, 0.5, 0.5), 0, 0.5)
MATERIALS = {
    material.name: material
    for material in (
        Material("housing_plastic", (0.016, 0.016, 0.018), 0, 0.42, "grain", True),
        Material("connector_plastic", (0.74, 0.68, 0.42), 0, 0.4, "grain", True),
        Material("pot_steel", (0.56, 0.55, 0.5), 1, 0.36, "drawn", True, "pot_rust"),
        Material("screw_steel", (0.66, 0.66, 0.68), 1, 0.3, "grain", True, "screw_rust", True),
        Material("gear_plastic", (0.82, 0.8, 0.74), 0, 0.35, "grain"),
        Material("steel", (0.45, 0.46, 0.48), 1, 0.33, "laminated"),
        Material("copper", (0.75, 0.24, 0.09), 1, 0.28, "wound"),
        Material("brass", (0.8, 0.58, 0.22), 1, 0.3, "grain"),
        Material("ferrite", (0.06, 0.06, 0.065), 0, 0.7, "grain"),
        Material("carbon", (0.025, 0.022, 0.02), 0, 0.6, "grain"),
        Material("fixture_aluminium", (0.72, 0.73, 0.75), 1, 0.45, "stained"),
        Material("fixture_steel", (0.09, 0.09, 0.1), 1, 0.45, "stained"),
        Material("fixture_blue", (0.16, 0.38, 0.66), 0, 0.35, "stained"),
        Material("fixture_white", (0.72, 0.72, 0.7), 0, 0.4, "stained"),
        Material("floor", (0.42, 0.42, 0.41), 0, 0.7, "stained"),
    )
}


def material_of(name: str, finish: str) -> Material:
    """Only the textured finish ages."""
    if finish == "grey":
        return GREY
    material = MATERIALS[name]
    if finish == "plain":
        return replace(material, pattern=None, outside=False, rust=None, recessed=False)
    return material


def even_material(name: str, spec: MotorSpec) -> Material:
    """The one colour that looks like the aged material from afar, for files without textures."""
    material = material_of(name, spec.finish)
    look: tuple[float, ...] = (*material.colour, material.metallic, material.roughness)
    rust = getattr(spec, material.rust) if material.rust else 0
    for colour, share in (RUST, rust), (DIRT, material.outside * spec.dirt * DIRT_OPACITY):
        look = tuple(a + (b - a) * share for a, b in zip(look, (*colour, 0, DULL), strict=True))
    return Material(name, (look[0], look[1], look[2]), look[3], look[4])

"""How a scene looks in an image: its materials, its light, and the camera's flaws."""

import colorsys
from dataclasses import dataclass, replace

import numpy as np

from ..motor.materials import MATERIALS, Colour, Material
from ..params import Params, Span, param
from ..randomness import stream

_WHITE_KELVIN = 6500.0
_WAVELENGTHS_M = np.array([610e-9, 550e-9, 465e-9])  # of red, green and blue
_SECOND_RADIATION_CONSTANT = 0.014388  # in Planck's law, in metre kelvins
_LAMPS = 3


@dataclass(frozen=True, kw_only=True)
class ImageRanges(Params):
    """They matter only for images, and are fixed once a set has some."""

    renderer: str = param(
        "choice", "cycles", "Renderer", "What renders the colour image",
        choices={"cycles": "Cycles", "blenderproc": "BlenderProc"},
    )  # fmt: skip
    quality: str = param(
        "choice", "standard", "Quality", "How long the renderer works on an image",
        choices={level: level.title() for level in ("draft", "standard", "high")},
    )  # fmt: skip
    image_width: int = param(
        "whole", 0, "Width", "Pixels across, in the scan's proportions; 0 is the scan's own",
        0, 8192, "px",
    )  # fmt: skip
    materials: float = param(
        "number", 0.0, "Materials", "How far colours and roughness stray from the usual ones"
    )
    light_kelvin: Span = param(
        "span", (_WHITE_KELVIN, _WHITE_KELVIN), "Light Colour", "Of each lamp; 6500 is white",
        2000, 20000, "K",
    )  # fmt: skip
    exposure_stops: Span = param("span", (0.0, 0.0), "Exposure", "1 doubles the light", -6, 6)
    blur_px: Span = param("span", (0.0, 0.0), "Blur", "Spread of a Gaussian blur", 0, 20, "px")
    noise_levels: Span = param(
        "span", (0.0, 0.0), "Noise", "Spread of the sensor's noise, of 255 levels", 0, 64
    )


@dataclass(frozen=True)
class Look:
    lamp_kelvin: list[float]
    exposure_stops: float
    blur_px: float
    noise_levels: float
    materials: dict[str, Material]  # by name, where they differ from the usual

    def material(self, usual: Material) -> Material:
        """`usual` keeps its finish."""
        other = self.materials.get(usual.name, usual)
        return replace(usual, colour=other.colour, roughness=other.roughness)

    @property
    def lamp_colours(self) -> list[Colour]:
        return [light_colour(kelvin) for kelvin in self.lamp_kelvin]


def light_colour(kelvin: float) -> Colour:
    """A black body, to a camera that is balanced for 6500 K; the three have a mean of 1."""
    white, glow = (
        np.expm1(_SECOND_RADIATION_CONSTANT / (_WAVELENGTHS_M * k)) for k in (_WHITE_KELVIN, kelvin)
    )
    red, green, blue = (white / glow / np.mean(white / glow)).tolist()
    return red, green, blue


def _varied(material: Material, amount: float, rng: np.random.Generator) -> Material:
    """A motor's parts keep their kind of colour; its surroundings may have any."""
    colour = np.multiply(material.colour, 2 ** (rng.uniform(-0.7, 0.5) + rng.normal(0, 0.08, 3)))
    if material.pattern == "stained" and rng.random() < 0.7:
        saturation = rng.random() ** 2 * (0.3 if material.metallic else 0.9)
        colour = np.array(
            colorsys.hsv_to_rgb(rng.random(), saturation, rng.uniform(0.15, 0.9) ** 2)
        )
    colour = np.minimum(material.colour + (colour - material.colour) * amount, 0.9)
    red, green, blue = colour.round(4).tolist()
    roughness = round(material.roughness + amount * rng.uniform(-0.12, 0.2), 4)
    return replace(material, colour=(red, green, blue), roughness=roughness)


def draw_look(ranges: ImageRanges, seed: int, index: int, motor: int) -> Look:
    """The views of one `motor` share their materials."""
    rng, paint = stream("look", seed, index), stream("materials", seed, motor)
    varied = MATERIALS if ranges.materials else {}
    return Look(
        rng.uniform(*ranges.light_kelvin, _LAMPS).round().tolist(),
        round(rng.uniform(*ranges.exposure_stops), 3),
        round(rng.uniform(*ranges.blur_px), 3),
        round(rng.uniform(*ranges.noise_levels), 3),
        {name: _varied(material, ranges.materials, paint) for name, material in varied.items()},
    )

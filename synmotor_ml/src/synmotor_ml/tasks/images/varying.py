"""Make a view of an image differ from the generator's, as real cameras and rooms do."""

import io

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from ...data.shots import PackedShot
from ...window import Window

# Shares of the samples
_GREY, _BLURRED, _NOISY, _COMPRESSED = 0.06, 0.1, 0.15, 0.1
_LUMA = np.array([0.299, 0.587, 0.114])
_LEVELS = np.arange(256) / 255


def _backdrop(size: tuple[int, int], rng: Generator) -> Image.Image:
    """From one colour to a patchwork."""
    cells, spread = int(40 ** rng.random()), 120 * rng.random() ** 2
    greys = rng.uniform(20, 255) + rng.normal(0, 12, 3) + rng.normal(0, spread, (cells, cells, 1))
    colours = (greys + rng.normal(0, spread / 2, (cells, cells, 3))).clip(0, 255).astype(np.uint8)
    smoothing = rng.choice([Image.Resampling.NEAREST, Image.Resampling.BILINEAR])
    return Image.fromarray(colours).resize(size, smoothing)


def _recoloured(image: Image.Image, rng: Generator) -> Image.Image:
    saturation = 0 if rng.random() < _GREY else rng.uniform(0.7, 1.3)
    gains = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.04, (3, 1)) * bool(saturation))
    mixing = gains * (saturation * np.eye(3) + (1 - saturation) * _LUMA)
    image = image.convert("RGB", tuple(np.c_[mixing, np.zeros(3)].ravel()))
    return image.point(3 * (255 * _LEVELS ** np.exp(rng.normal(0, 0.15))).round().tolist())


def _cluttered(image: Image.Image, rng: Generator) -> Image.Image:
    """In other colours, partly or wholly replaced, and with things lying about."""
    bands = image.split()
    image = Image.merge("RGB", [bands[n] for n in rng.integers(3, size=3)])
    image = Image.blend(image, _backdrop(image.size, rng), min(rng.uniform(0, 1.4), 1))
    pen, side = ImageDraw.Draw(image), max(image.size)
    for _ in range(rng.integers(10)):
        colour = (255 * rng.random() ** 2 + rng.normal(0, 15, 3)).clip(0, 255).astype(int).tolist()
        circle = *(rng.random(2) * image.size).tolist(), 1 + side * rng.uniform(0.01, 0.15)
        pen.regular_polygon(circle, int(rng.choice([4, 6, 20])), rng.uniform(0, 90), tuple(colour))
    return image


def varied(
    packed: PackedShot, photo: Image.Image, window: Window, rng: Generator, elsewhere: float = 0.15
) -> Image.Image:
    """`elsewhere` is the chance of other surroundings."""
    image = window.of(photo)
    if rng.random() < elsewhere:
        motor = Image.fromarray((packed.labels > 0) * np.uint8(255))
        image = Image.composite(image, _cluttered(image, rng), window.of(motor, packed.origin, 0))
    image = _recoloured(image, rng)
    if rng.random() < _BLURRED:
        radius = float(rng.uniform(0.3, 1.5) / max(window.step, 1))
        image = image.filter(ImageFilter.GaussianBlur(radius))
    if rng.random() < _NOISY:
        noise = rng.standard_normal((*window.size[::-1], 3), np.float32) * rng.uniform(0, 6)
        image = Image.fromarray((np.asarray(image) + noise + 0.5).clip(0, 255).astype(np.uint8))
    if rng.random() < _COMPRESSED:
        image.save(jpeg := io.BytesIO(), "JPEG", quality=int(rng.integers(50, 95)))
        image = Image.open(jpeg)
    return image

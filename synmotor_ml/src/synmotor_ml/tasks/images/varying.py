"""Make a view of an image differ from the generator's, as real cameras and rooms do."""

import io

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from ...data.shots import PackedShot
from ...window import Window

# Shares of the samples
_ELSEWHERE, _GREY, _BLURRED, _NOISY, _COMPRESSED = 0.12, 0.06, 0.1, 0.15, 0.1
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


def varied(packed: PackedShot, photo: Image.Image, window: Window, rng: Generator) -> Image.Image:
    image = window.of(photo)
    if rng.random() < _ELSEWHERE:
        motor = Image.fromarray((packed.labels > 0) * np.uint8(255))
        image = Image.composite(
            image, _backdrop(window.size, rng), window.of(motor, packed.origin, 0)
        )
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

"""Light turned into the bytes that a colour camera gives."""

import numpy as np
from numpy.typing import NDArray

from ..scene.look import Look
from .rays import Floats

_GAIN = 1.15  # puts a white surface under the benchmark's lamps at the top of the curve


def _response(exposure_stops: float) -> NDArray[np.uint8]:
    """The byte for each half-precision amount of light: sRGB, with a camera's toe and shoulder."""
    amounts = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    light = np.nan_to_num(amounts, nan=0).astype(float).clip(0) * _GAIN * 2**exposure_stops
    light = light * light / (light + 0.02)
    light /= (1 + light**3) ** (1 / 3)
    encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(255 * encoded), np.uint8)


def develop(light: Floats, look: Look, rng: np.random.Generator) -> NDArray[np.uint8]:
    """From linear [rows, columns, 3] to the sRGB bytes that a camera would give."""
    from PIL import Image, ImageFilter

    halves = np.minimum(light, np.finfo(np.float16).max).astype(np.float16)
    pixels = _response(look.exposure_stops).take(halves.view(np.uint16))
    if look.blur_px:
        pixels = np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(look.blur_px)))
    if look.noise_levels:
        # Shot noise grows with the root of the light, so on sRGB's scale it is nearly even.
        noise = rng.standard_normal(pixels.shape, np.float32) * np.float32(look.noise_levels)
        pixels = np.rint(pixels + noise).clip(0, 255).astype(np.uint8)
    return pixels

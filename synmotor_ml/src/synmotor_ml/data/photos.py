"""Users' photos and depth images, as cameras and other programs save them."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from ..errors import InputError

PHOTO_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp")
MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")  # Pillow would hand others to other programs


def open_image(path: Path) -> Image.Image:
    """As it is stored."""
    too_large = f"{path} has more than {MAX_PIXELS:,} pixels, the limit"
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise InputError(too_large)
            image.load()
            image.getexif()  # while the file is open
        except Image.DecompressionBombError:
            raise InputError(too_large) from None
        except InputError:
            raise
        except (OSError, ValueError, SyntaxError, EOFError):
            formats = ", ".join(_FORMATS)
            raise InputError(f"{path} is cut off, damaged, or none of {formats}") from None
    return image


def is_turned(image: Image.Image) -> bool:
    return image.getexif().get(ExifTags.Base.Orientation) in range(2, 9)


def as_shown(photo: Image.Image | NDArray[Any]) -> Image.Image:
    """Upright and in RGB, with white behind what is transparent."""
    try:
        image = photo if isinstance(photo, Image.Image) else Image.fromarray(photo)
    except (TypeError, AttributeError):
        raise InputError("a photo is a Pillow image, or rows x columns x 3 bytes") from None
    if is_turned(image):
        image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":  # Pillow would clip them at 255; cameras fill 10 to 16 of the bits
        grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = 2 ** np.ceil(np.log2(max(grey.max(), 1) + 1)) - 1
        image = Image.fromarray((grey * (255 / white)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")

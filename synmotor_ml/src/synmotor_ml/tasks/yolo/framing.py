"""Where a detector looks, in training and in use: the image, the motor, and then each screw."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from ...data.motors import Array
from ...window import OUTSIDE, Window, extent, middle

TILES = 4  # along each side of the third look
_FILLED = 0.92  # of the second look, by the motor
_TILE_SHARE = 0.1  # of the diagonal of the motor's box: a little over two screws' heads


def round_motor(box: Array, side: int) -> Window:
    return Window(middle(box), max(extent(box).max(), 1) / _FILLED / side, (side, side))


def round_screw(centre: Array, motor: Array, side: int) -> Window:
    tile = side // TILES
    return Window(
        centre, _TILE_SHARE * max(float(np.hypot(*extent(motor))), 1) / tile, (tile, tile)
    )


def tile_corner(number: int, side: int) -> Array:
    return np.array([number % TILES, number // TILES]) * (side // TILES)


def tiled(tiles: Sequence[Image.Image], side: int) -> Image.Image:
    canvas = Image.new("RGB", (side, side), OUTSIDE)
    for number, tile in enumerate(tiles):
        canvas.paste(tile, tuple(tile_corner(number, side).tolist()))
    return canvas

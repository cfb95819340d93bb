"""A photo with its parts and boxes drawn in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ...data.motors import Array
from ...picture import CLASS_COLOURS
from ...schema import CLASSES
from ...window import Window, extent, middle
from .base import Detection

_MOTOR_COLOUR = (0, 190, 255)
_TINT = 100  # of 255


def round_box(box: Array | None, photo: Image.Image, side: int) -> Window:
    """A square, of the whole photo if there is no box."""
    if box is None:
        return Window.whole(photo, side)
    return Window(middle(box), 1.15 * extent(box).max() / side, (side, side))


def drawn(
    photo: Image.Image,
    window: Window,
    found: Sequence[Detection],
    labels: NDArray[np.uint8] | None,
    scores: bool = True,
) -> Image.Image:
    picture = window.of(photo)
    if labels is not None:
        matrix = window.matrix[:2].ravel().tolist()
        classes = Image.fromarray(labels).transform(window.size, Image.Transform.AFFINE, matrix)
        tint = classes.point([0] + [_TINT] * 255)
        classes.putpalette(CLASS_COLOURS.tobytes())
        picture.paste(classes.convert("RGB"), mask=tint)
    pen, size = ImageDraw.Draw(picture), max(13, max(window.size) // 90)
    for each in found:
        is_motor, (low, high) = each.kind == "motor", window.from_image(each.box.reshape(2, 2))
        colour = (
            _MOTOR_COLOUR if is_motor else tuple(CLASS_COLOURS[CLASSES.index(each.kind)].tolist())
        )
        pen.rectangle([*(low - 2), *(high + 1)], outline=colour, width=2)
        words = (each.drive or each.kind.removesuffix("_screw")) + f" {each.score:.2f}" * scores
        place, anchor = ((low[0], low[1] - 4), "ld") if is_motor else ((high[0] + 5, high[1]), "ls")
        pen.text(
            place,
            words,
            "white",
            anchor=anchor,
            font_size=size,
            stroke_width=2,
            stroke_fill="black",
        )
    return picture

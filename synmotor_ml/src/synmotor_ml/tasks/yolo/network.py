"""A YOLO from a photo to its boxes, in up to three looks."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from PIL import Image

from ...data.motors import Array
from ...runtime import exactly
from ...schema import CATEGORIES
from ...window import Window, box_round, extent, middle
from ..images.base import Detection, PhotoNetwork, Sight, as_batch, as_tensor
from . import library
from .framing import TILES, round_motor, round_screw, tile_corner, tiled

_FAINTEST, _MOST_CANDIDATES, _MOST_BOXES = 0.0002, 600, 100
_SAME = 0.4  # of the smaller of two boxes, which they share
_NEARLY_AS_SURE = 0.8  # as the best anchor; these vote on its box
_REACH = 0.2  # of a tile's side, from its middle to the screw's


def _distinct(found: list[Detection]) -> list[Detection]:
    """The best of the boxes that lie on one object. Screws never overlap, but pieces of one do."""
    found = sorted(found, key=lambda each: -each.score)
    boxes, kinds = np.reshape([f.box for f in found], (-1, 4)), np.array([f.kind for f in found])
    areas, left, kept = extent(boxes).prod(1), np.ones(len(found), bool), list[Detection]()
    while left.any() and len(kept) < _MOST_BOXES:
        kept.append(found[best := int(left.argmax())])
        shared = np.minimum(boxes[best, 2:], boxes[:, 2:]) - np.maximum(
            boxes[best, :2], boxes[:, :2]
        )
        same = shared.clip(0).prod(1) >= _SAME * np.minimum(areas, areas[best])
        left &= ~(same & (kinds == kinds[best]))
    return kept


def _in_photo(box: Array, window: Window) -> Array:
    return box_round(window.to_image(box.reshape(2, 2)))


def _whole_pixels(box: Array, photo: Image.Image) -> Array:
    """As the labels are, and at least one wide."""
    low, high = box.reshape(2, 2)
    size = np.clip(np.round(high) - np.round(low), 1, photo.size)
    low = np.where(size > 1, np.round(low), np.floor((low + high) / 2))
    low, high = np.clip(low, 0, np.subtract(photo.size, 1)), low + size
    return np.concatenate([low, np.clip(high, low + 1, photo.size)])


class Yolo(PhotoNetwork):
    least_score = least_motor_score = 0.4

    def __init__(self, model: dict[str, Any]) -> None:
        super().__init__()
        self.arguments, self.side, self.looks = {"model": model}, model["size"], model["looks"]
        self.model = library.detector(model["architecture"])

    def _scores(self, canvas: Image.Image) -> tuple[Array, Array]:
        """Each anchor's box on the canvas, and its score for each category."""
        raw = library.outputs(self.model, as_batch(as_tensor(canvas)[None].to(self.device)))
        with exactly(raw["boxes"]):
            boxes, scores = library.boxes_and_scores(self.model, raw)
        return boxes[0].cpu().double().numpy(), scores[0].cpu().double().numpy()

    def _look(self, photo: Image.Image, window: Window, wanted: slice) -> list[Detection]:
        boxes, scores = self._scores(window.of(photo))
        scores = scores[:, wanted] * (extent(boxes) > 0).all(1, keepdims=True)
        anchors, kinds = np.nonzero(scores > _FAINTEST)
        best = np.argsort(-scores[anchors, kinds])[:_MOST_CANDIDATES]
        found = [
            Detection(CATEGORIES[wanted][kind], boxes[anchor], float(scores[anchor, kind]))
            for anchor, kind in zip(anchors[best], kinds[best], strict=True)
        ]
        return [
            replace(f, box=_whole_pixels(_in_photo(f.box, window), photo)) for f in _distinct(found)
        ]

    def _zoomed(self, photo: Image.Image, screws: list[Detection], motor: Array) -> list[Detection]:
        """All tiles are filled, as in training: spare ones show the same screws turned."""
        screws, tile = screws[: TILES**2], self.side // TILES
        near_each = [round_screw(middle(screw.box), motor, self.side) for screw in screws]
        windows = [
            replace(near_each[n % len(screws)], degrees=180 * (n // len(screws)))
            for n in range(TILES**2)
        ]
        boxes, scores = self._scores(tiled([window.of(photo) for window in windows], self.side))
        votes: list[list[Array]] = [[] for _ in screws]  # each is a box and its score
        for number, window in enumerate(windows):
            own, shown = boxes - np.tile(tile_corner(number, self.side), 2), number % len(screws)
            near = ((np.abs(middle(own) - tile / 2) < _REACH * tile) & (extent(own) > 0)).all(1)
            if (chances := scores[:, CATEGORIES.index(screws[shown].kind)] * near).any():
                voters = chances >= _NEARLY_AS_SURE * chances.max()
                box = _in_photo(np.average(own[voters], 0, chances[voters]), window)
                votes[shown].append(np.append(box, chances.max()))
        found = []
        for screw, table in zip(screws, map(np.array, votes), strict=True):
            if len(table):
                box = _whole_pixels(np.average(table[:, :4], 0, table[:, 4]), photo)
                score = screw.score ** (1 / 3) * table[:, 4].mean() ** (2 / 3)
                found.append(Detection(screw.kind, box, float(score)))
        return _distinct(found)

    @torch.no_grad()
    def see(self, photo: Image.Image) -> Sight:
        whole = Window.whole(photo, self.side)
        found = self._look(photo, whole, slice(None if self.looks == 1 else 1))
        if self.looks == 1 or not found:
            return Sight(found)
        found = self._look(photo, round_motor(found[0].box, self.side), slice(None))
        motors = [each for each in found if each.kind == "motor"][:1]
        screws = [each for each in found if each.kind != "motor"]
        if self.looks > 2 and motors and screws:
            screws = self._zoomed(photo, screws, motors[0].box)
        return Sight(motors + screws)

"""PhotoNet from a photo to its parts, type, screws and drives."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from torch import Tensor
from torch.nn import functional

from ...data.motors import Array
from ...models.photonet import CLOSE_UP_SIZE, OVERVIEW_SIDE, PhotoNet, classes_at
from ...schema import CATEGORIES, CLASSES, DRIVES
from ...window import Window
from ..images.base import Detection, PhotoNetwork, Sight, as_batch, as_tensor
from .framing import round_head, upright

_CANDIDATES, _MOST_OVERVIEWS, _SETTLED = 3, 3, 0.2
_NEARER = 1.8  # the side of a later overview, in lengths of the close-up that is expected
_RETRIES, _CUT_OFF = (1, 1.2), 2  # a wider close-up follows one with this much motor on its rim
_FAINTEST = 0.1  # chance of the hull that is followed up
_LEAST_SHARE = 0.08  # of a close-up, which a motor covers
_LEAST_CHANCE = 0.02  # of a screw's pixel that is reported to the mAP
_SCREW_GAP = 2  # pixels of a close-up, between the pieces of one screw
_SPECK = 36  # pixels of a close-up; a smaller piece does not widen the motor's box
_WHOLE_SCREW = {"side_screw": 10, "cover_screw": 60}  # fewer pixels than these lower its score


class CloseUp(NamedTuple):
    window: Window
    image: Image.Image
    parts: Tensor
    types: Tensor
    sureness: float  # of the overview


class _Outline(NamedTuple):
    sureness: float
    window: Window


def _blobs(chances: NDArray[np.float32], overview: Window, most: int) -> list[_Outline]:
    """The weightiest first."""
    if (peak := chances.max()) < _FAINTEST:
        return []
    blobs = ndimage.label(chances > min(0.5, peak / 2))[0]
    weights = np.bincount(blobs.ravel(), chances.ravel() ** 3)[1:]
    masks = (blobs == number + 1 for number in np.argsort(-weights)[:most])
    return [
        _Outline(
            float(chances[mask].mean()),
            upright(overview.to_image(np.argwhere(mask)[:, ::-1] + 0.5)),
        )
        for mask in masks
    ]


def _box(mask: NDArray[np.bool_]) -> Array:
    rows, columns = (np.flatnonzero(mask.any(axis=axis)) for axis in (1, 0))
    return np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1], float)


def _screws(kind: str, chances: NDArray[np.float32], step: float) -> list[Detection]:
    """`step` is these pixels to one of the close-up's."""
    if not (maybe := chances > _LEAST_CHANCE).any():
        return []
    left, top, right, bottom = _box(maybe).astype(int)
    chances, maybe = chances[top:bottom, left:right], maybe[top:bottom, left:right]
    found, gap = [], round(_SCREW_GAP * step)
    # Sure pixels first, so that a faint bridge does not join two screws.
    sure = ndimage.label(ndimage.maximum_filter(chances > 0.5, gap + 1))[0]
    faint = ndimage.label(maybe)[0]
    faint[np.isin(faint, faint[sure > 0])] = 0
    for blobs in sure, faint:
        for number, place in enumerate(ndimage.find_objects(blobs), start=1):
            if place:
                own = chances[place] * (blobs[place] == number)
                mask = own > min(0.5, 0.7 * own.max())
                size = min(mask.sum() / step**2 / _WHOLE_SCREW[kind], 1) ** 0.25
                corner = np.tile([place[1].start + left, place[0].start + top], 2)
                found.append(Detection(kind, _box(mask) + corner, float(own[mask].mean() * size)))
    return found


class Photonet(PhotoNetwork):
    least_score, labels_pixels = 0.5, True
    least_motor_score = 0.8  # below it, labels are often wrong, and other things pass for motors

    def __init__(self, model: dict[str, Any]) -> None:
        super().__init__()
        self.arguments, self.model = {"model": model}, PhotoNet(model["width"])

    def _batch(self, *images: Image.Image) -> Tensor:
        return as_batch(torch.stack([as_tensor(image) for image in images]).to(self.device))

    def _outlines(self, photo: Image.Image, overview: Window, most: int = 1) -> list[_Outline]:
        logits = self.model.hulls(self._batch(overview.of(photo)))
        chances = functional.interpolate(logits[None], scale_factor=2, mode="bilinear").sigmoid()
        return _blobs(chances[0, 0].cpu().numpy(), overview, most)

    def _followed(self, photo: Image.Image, window: Window) -> list[_Outline]:
        """Nearer overviews, until one shows the motor at the size that it was expected in."""
        for _ in range(_MOST_OVERVIEWS):
            step = _NEARER * window.step * CLOSE_UP_SIZE[1] / OVERVIEW_SIDE
            found = self._outlines(photo, Window(window.centre, step, (OVERVIEW_SIDE,) * 2))
            if not found or abs(np.log(found[0].window.step / window.step)) < _SETTLED:
                break
            window = found[0].window
        return found

    @torch.no_grad()
    def close_up(self, photo: Image.Image) -> CloseUp | None:
        candidates = self._outlines(photo, Window.whole(photo, OVERVIEW_SIDE), _CANDIDATES)
        if not (
            found := [seen for each in candidates for seen in self._followed(photo, each.window)]
        ):
            return None
        sureness, window = max(found, key=lambda each: each.sureness)
        for wider in _RETRIES:
            looked_at = replace(window, step=window.step * wider)
            parts, types = self.model.parts(self._batch(image := looked_at.of(photo)))
            corner = parts[0, : len(CLASSES)]  # of each block of pixels
            rim = torch.cat([corner[:, 0], corner[:, -1], corner[:, :, 0], corner[:, :, -1]], 1)
            if (rim.argmax(0) > 0).sum() < _CUT_OFF:
                break
        return CloseUp(looked_at, image, parts[0], types[0], sureness)

    def _chances(self, seen: CloseUp, box: tuple[int, ...], stride: int) -> NDArray[np.float32]:
        """[rows, columns, classes] at every `stride`-th pixel of that box of the photo."""
        x, y = (np.arange(box[n], box[n + 2], stride) + stride / 2 for n in (0, 1))
        start, across, down = seen.window.from_image(np.array([(0, 0), (1, 0), (0, 1)]))
        rows, columns = start + y[:, None] * (down - start), x[:, None] * (across - start)
        points = torch.from_numpy(rows).float()[:, None] + torch.from_numpy(columns).float()
        width, height = CLOSE_UP_SIZE
        u, v = points.flatten(0, 1).unbind(1)
        inside = ((u > 0) & (u < width) & (v > 0) & (v < height)).nonzero()[:, 0]
        chances = torch.zeros(len(u), len(CLASSES))
        chances[:, 0] = 1
        logits = classes_at(seen.parts, points.flatten(0, 1)[inside].to(self.device))
        odds = logits.clamp_(-60, 60).exp_()  # softmax takes ten times as long on such short rows
        chances[inside] = odds.div_(odds.sum(1, keepdim=True)).cpu()
        return chances.view(len(y), len(x), -1).numpy()

    def _with_drives(self, photo: Image.Image, found: list[Detection]) -> list[Detection]:
        if not (screws := [each for each in found if each.kind == "cover_screw"]):
            return found
        turns = (0, 45)
        heads = [
            replace(round_head(s.box), degrees=turn).of(photo) for s in screws for turn in turns
        ]
        chances = self.model.drives(self._batch(*heads)).softmax(1)
        best, drives = chances.unflatten(0, (-1, len(turns))).mean(1).max(1)
        return [each for each in found if each.kind != "cover_screw"] + [
            replace(screw, drive=DRIVES[drive], drive_score=score)
            for screw, drive, score in zip(screws, drives.tolist(), best.tolist(), strict=True)
        ]

    @torch.no_grad()
    def see(self, photo: Image.Image) -> Sight:
        labels = np.zeros(photo.size[::-1], np.uint8)
        if not (seen := self.close_up(photo)):
            return Sight([], labels, -1)
        left, top, right, bottom = box = seen.window.bounds(photo.size)
        stride = max(int(seen.window.step), 1)  # the close-up has no finer detail
        chances, step = self._chances(seen, box, stride), seen.window.step / stride
        classes = chances.argmax(2).astype(np.uint8)
        pieces = ndimage.label(motor := classes > 0)[0]
        motor &= (np.bincount(pieces.ravel()) > _SPECK * step**2)[pieces]
        if motor.sum() <= _LEAST_SHARE * np.prod(CLOSE_UP_SIZE) * step**2:
            return Sight([], labels, -1)
        score = seen.sureness * float(chances[motor].max(1).mean())
        found = [Detection("motor", _box(motor), score)]
        for kind in CATEGORIES[1:]:
            found += _screws(kind, chances[..., CLASSES.index(kind)], step)
        corner, limit = np.tile((left, top), 2), np.tile(photo.size, 2)
        found = [replace(f, box=np.minimum(f.box * stride + corner, limit)) for f in found]
        classes = classes.repeat(stride, 0).repeat(stride, 1) if stride > 1 else classes
        labels[top:bottom, left:right] = classes[: bottom - top, : right - left]
        type_score, motor_type = seen.types.softmax(0).max(0)
        return Sight(self._with_drives(photo, found), labels, int(motor_type), float(type_score))

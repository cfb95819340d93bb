"""PhotoNet: find the motor in an overview, label an upright close-up, then look at each screw."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..nn.unet import Conv, Residual, UNet
from ..schema import CLASSES, DRIVES, TYPES

OVERVIEW_SIDE, CLOSE_UP_SIZE, HEAD_SIDE = 160, (256, 480), 32


def _in_blocks(images: Tensor) -> Tensor:
    """Each 2 x 2 pixels as one of 12 channels: a quarter of the work, and no detail lost."""
    count, _, height, width = images.shape
    blocks = images.permute(0, 2, 3, 1).reshape(count, height // 2, 2, width // 2, 6)
    return (4 * blocks.transpose(2, 3).flatten(3) - 1.6).permute(0, 3, 1, 2)


class PhotoNet(nn.Module):
    """Images are [N, 3, height, width], from 0 to 1. All outputs are logits."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [width * halves // 2 for halves in (1, 2, 3, 4, 6, 8)]
        self.finder = UNet(12, widths[:-1], (0, 0, 1, 1, 1))
        self.finder_head = nn.Conv2d(widths[0], 1, 1)
        self.labeller = UNet(12, widths[1:], (0, 1, 2, 2, 2))
        self.pixel_head = nn.Conv2d(widths[1], 4 * len(CLASSES), 1)
        self.type_head = nn.Linear(widths[-1], TYPES)
        self.drive_reader = nn.Sequential(
            Conv(12, width), Residual(width), Conv(width, 2 * width, stride=2), Residual(2 * width),
            nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(2 * width, len(DRIVES)),
        )  # fmt: skip

    def hulls(self, overviews: Tensor) -> Tensor:
        """[N, height / 2, width / 2]: whether a pixel lies in the motor's convex hull."""
        return self.finder_head(self.finder(_in_blocks(overviews))[0][0])[:, 0].float()

    def parts(self, close_ups: Tensor) -> tuple[Tensor, Tensor]:
        """The classes as [N, 4 x classes, height / 2, width / 2], and the types."""
        (fine, *_), summary = self.labeller(_in_blocks(close_ups))
        return self.pixel_head(fine), self.type_head(summary).float()

    def drives(self, heads: Tensor) -> Tensor:
        return self.drive_reader(_in_blocks(heads) * 0.5).float()


def whole_image(parts: Tensor) -> Tensor:
    """[classes, height, width] from one close-up's `parts`."""
    return parts.unflatten(0, (2, 2, -1)).permute(2, 3, 0, 4, 1).flatten(3).flatten(1, 2)


def classes_at(parts: Tensor, points: Tensor) -> Tensor:
    """[N, classes] from one close-up's `parts`, interpolated at N points of it."""
    rows, columns = 2 * parts.shape[1], 2 * parts.shape[2]
    x, y = (
        (points[:, 0] - 0.5).clamp(0, columns - 1.001),
        (points[:, 1] - 0.5).clamp(0, rows - 1.001),
    )
    left, top, right, down = x.int(), y.int(), x.frac(), y.frac()
    # A block's four pixels follow each other, so the image need not be put together.
    across = [(each >> 1) * 4 + (each & 1) for each in (left, left + 1)]
    along = [(each >> 1) * 2 * columns + (each & 1) * 2 for each in (top, top + 1)]
    pixels = torch.stack([a + b for a in along for b in across], 1)
    shares = torch.stack([a * b for a in (1 - down, down) for b in (1 - right, right)], 1)
    table = parts.permute(1, 2, 0).reshape(rows * columns, -1).float()
    return functional.embedding_bag(pixels, table, mode="sum", per_sample_weights=shares)

"""Clouds as images, seen along y: a pixel sums up the points in its column. In cm."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..runtime import exactly
from .painting import Painting

OVERVIEW_CHANNELS, CLOSE_UP_CHANNELS = 8, 12
_CLOSE_UP_DEPTH = 6.0  # to either side of the shaft
_FILLED_FROM = (3, 11)  # pixels, the sides of squares


class Grid(NamedTuple):
    """Columns run along x and rows along z. `left` and `top` are the first pixel's corner."""

    cell: float
    rows: int
    columns: int
    left: float
    top: float

    def halved(self) -> "Grid":
        return self._replace(cell=2 * self.cell, rows=self.rows // 2, columns=self.columns // 2)

    def centres(self, device: torch.device) -> Tensor:
        """[x and z, rows, columns]"""
        x = self.left + (torch.arange(self.columns, device=device) + 0.5) * self.cell
        z = self.top + (torch.arange(self.rows, device=device) + 0.5) * self.cell
        return torch.stack(torch.meshgrid(x, z, indexing="xy"))


class Binned(NamedTuple):
    """Points on a grid. Those off it have the pixel after the last."""

    grid: Grid
    pixel: Tensor
    place: Tensor  # [3, N]: column, y and row

    @classmethod
    def of(cls, pos: Tensor, grid_from_cloud: Tensor, grid: Grid, depth: float = 1e4) -> "Binned":
        scale = pos.new_tensor([1 / grid.cell, 1, 1 / grid.cell])[:, None]
        offset = grid_from_cloud[:3, 3] - pos.new_tensor([grid.left, 0, grid.top])
        with exactly(pos):
            place = torch.addmm(offset[:, None] * scale, grid_from_cloud[:3, :3] * scale, pos.T)
        column, y, row = place
        middle = ((column - grid.columns / 2).abs_() < grid.columns / 2) & (y.abs() < depth)
        middle &= (row - grid.rows / 2).abs_() < grid.rows / 2
        pixel = row.floor().mul_(grid.columns).add_(column.floor())
        return cls(grid, pixel.masked_fill_(~middle, grid.rows * grid.columns).long(), place)

    def image(self, values: Tensor, reduce: str = "sum") -> Tensor:
        """[rows, columns], with 0 where there is no point."""
        pixels = values.new_zeros(self.grid.rows * self.grid.columns + 1)
        if reduce == "sum":
            pixels.scatter_add_(0, self.pixel, values)
        else:
            pixels.scatter_reduce_(0, self.pixel, values, f"a{reduce}", include_self=False)
        return pixels[:-1].view(self.grid.rows, -1)

    def at_points(self, image: Tensor) -> Tensor:
        """The value of each point's pixel, and 0 off the grid."""
        return functional.pad(image.flatten(), (0, 1))[self.pixel]

    def counts(self) -> Tensor:
        return self.image(torch.ones_like(self.place[1]))


class View(NamedTuple):
    """What a network sees, and a point of the surface for each pixel at which it predicts."""

    binned: Binned
    counts: Tensor
    features: Tensor  # [channels, rows, columns]
    surface: Tensor  # [pixels, 3]
    seen: Tensor  # [pixels]
    painting: Painting | None = None  # for `Binned.place`s


def box_mean(image: Tensor, side: int) -> Tensor:
    """Over squares of an odd `side`, with 0 outside the image."""
    for kernel in (1, side), (side, 1):
        image = functional.avg_pool2d(image[None], kernel, 1, (kernel[0] // 2, kernel[1] // 2))[0]
    return image


def widened(image: Tensor, side: int) -> Tensor:
    """The greatest value in squares of an odd `side`."""
    return functional.max_pool2d(image[None].float(), side, 1, side // 2)[0]


def _relief(depth: Tensor, seen: Tensor, side: int) -> Tensor:
    """How far each pixel lies below its surroundings."""
    return (depth - box_mean(depth * seen, side) / box_mean(seen, side).clamp_min(1e-6)) * seen


def overview(pos: Tensor, view_from_cloud: Tensor, grid: Grid) -> View:
    """Only differences of depth, since the depth of the motor is not known yet."""
    binned = Binned.of(pos, view_from_cloud, grid)
    counts, depth = binned.counts(), binned.image(binned.place[1], "min")
    seen = (counts > 0).float()
    slopes = [
        (depth.roll(-1, axis) - depth.roll(1, axis)) * seen.roll(-1, axis) * seen.roll(1, axis)
        for axis in (0, 1)
    ]
    reliefs = [_relief(depth, seen, side) / cm for side, cm in ((3, 0.3), (7, 1), (21, 4))]
    thickness = binned.image(binned.place[1], "max") - depth
    features = [seen, box_mean(seen, 5), *slopes, *reliefs, thickness / 2]
    x, z = grid.centres(pos.device)
    surface = torch.stack([x, depth, z], -1).flatten(0, 1)
    return View(binned, counts, torch.stack(features).tanh_(), surface, seen.flatten())


def pooled(image: Tensor) -> Tensor:
    """Sums of 2 x 2 pixels."""
    return functional.avg_pool2d(image[None], 2, divisor_override=1)[0]


def close_up(
    pos: Tensor, pivot_from_cloud: Tensor, grid: Grid, painting: Painting | None = None
) -> View:
    """Its first three channels are each pixel's mean, least and greatest y. It predicts at half
    its resolution."""
    binned = Binned.of(pos, pivot_from_cloud, grid, _CLOSE_UP_DEPTH)
    counts, (column, y, row) = binned.counts(), binned.place
    seen, centres = (counts > 0).float(), grid.centres(pos.device)
    sums = torch.stack([binned.image(each) for each in (column.frac() - 0.5, y, row.frac() - 0.5)])
    across, mean, along = sums / counts.clamp_min(1)
    nearest, farthest = binned.image(y, "min"), binned.image(y, "max")
    density = (counts.clamp_min(1) * seen.sum() / counts.sum().clamp_min(1)).log().clamp_min(-4)
    features = [
        *(each / 2 for each in (mean, nearest, farthest)),
        seen,
        density * seen,
        across * 4,
        along * 4,
        (farthest - nearest).tanh(),
        *((_relief(mean, seen, side) / cm).tanh() for side, cm in ((3, 0.15), (9, 0.4))),
        *centres / 6,
    ]
    sums[::2] = sums[::2] * grid.cell + centres * counts
    surface = (pooled(sums) / pooled(counts).clamp_min(1)).flatten(1).T
    seen = (pooled(counts) > 0).float().flatten()
    view = View(binned, counts, torch.stack(features), surface, seen)
    return _painted(view, painting.after(pivot_from_cloud.inverse())) if painting else view


def _painted(view: View, painting: Painting) -> View:
    """With the painting's channels too, which is for points of the close-up's frame.

    A pixel without points is looked up at the depth of the nearest that have some. So the image
    still shows a screw that gave no return.
    """
    grid, seen = view.binned.grid, (view.counts > 0).float()
    depth, known = 2 * view.features[1], seen > 0
    for side in _FILLED_FROM:
        around = box_mean(seen, side)
        guess = box_mean(2 * view.features[1], side) / around.clamp_min(1e-6)
        depth, known = depth.where(known, guess), known | (around > 0)
    from_place = torch.diag(depth.new_tensor([grid.cell, 1, grid.cell, 1]))
    from_place[0, 3], from_place[2, 3] = grid.left, grid.top
    x, z = grid.centres(depth.device)
    channels = painting.at(torch.stack([x, depth, z]).flatten(1)).view(-1, *depth.shape) * known
    features = torch.cat([view.features, channels])
    return view._replace(features=features, painting=painting.after(from_place))


def between_pixels(image: Tensor, place: Tensor) -> Tensor:
    """[N, channels]: a [rows, columns, channels] image, interpolated at `Binned.place`s."""
    rows, columns = image.shape[:2]
    x, z = (place[0] - 0.5).clamp(0, columns - 1.001), (place[2] - 0.5).clamp(0, rows - 1.001)
    first, right, down = z.long() * columns + x.long(), x.frac(), z.frac()
    pixels = first[:, None] + first.new_tensor([0, 1, columns, columns + 1])
    shares = [a * b for a in (1 - down, down) for b in (1 - right, right)]
    return functional.embedding_bag(
        pixels, image.flatten(0, 1), mode="sum", per_sample_weights=torch.stack(shares, 1)
    )

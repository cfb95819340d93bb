"""EdgeConv that never holds a tensor of all edges.

It computes what PyG's `EdgeConv` does with Linear, BatchNorm and LeakyReLU layers. Three facts
make it cheaper:

- The first layer is linear, so on the edge from j to i it is `centre[i] + other[j]`, and both
  terms are computed once a point.
- BatchNorm is one scale and shift a channel, and LeakyReLU rises. So the max over neighbours can
  come before both, if channels with a negative scale are negated first.
- A second layer is run on a few points' edges at a time, and run again for the gradients.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .folding import SLOPE, max_with_places, norm_as_affine
from .pointwise import pointwise

_CPU_EDGES, _GPU_EDGES = 1 << 14, 1 << 20  # at a time


def _chunks(neighbours: Tensor) -> list[slice]:
    points, k = neighbours.shape
    step = max((_CPU_EDGES if neighbours.device.type == "cpu" else _GPU_EDGES) // k, 1)
    return [slice(start, start + step) for start in range(0, points, step)]


def _hidden(centre: Tensor, other: Tensor, neighbours: Tensor, dtype: torch.dtype) -> Tensor:
    """[points * k, channels]"""
    edges = other.index_select(0, neighbours.flatten())
    edges.view(*neighbours.shape, -1).add_(centre[:, None])
    return functional.leaky_relu_(edges.to(dtype), SLOPE)


class _SecondLayer(torch.autograd.Function):
    """For z = leaky(centre[i] + other[j]) @ weight.T: its max over each point's edges, and its
    mean and mean square over all edges."""

    @staticmethod
    def forward(
        ctx: Any, centre: Tensor, other: Tensor, weight: Tensor, neighbours: Tensor, moments: bool
    ) -> tuple[Tensor, Tensor, Tensor]:
        maxima, places, sums, squares = [], [], [], []
        for rows in _chunks(neighbours):
            z = pointwise(_hidden(centre[rows], other, neighbours[rows], weight.dtype), weight)
            values, where = max_with_places(z.view(*neighbours[rows].shape, -1))
            maxima.append(values)
            places.append(where.short())
            sums.append(z.sum(0) if moments else z.new_zeros(len(weight)))
            squares.append(z.mul_(z).sum(0) if moments else sums[-1])
        ctx.save_for_backward(centre, other, weight, neighbours, torch.cat(places))
        mean, square = (torch.stack(each).to(centre).sum(0) for each in (sums, squares))
        return torch.cat(maxima).to(centre), mean / neighbours.numel(), square / neighbours.numel()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        centre, other, weight, neighbours, places = ctx.saved_tensors
        by_max, by_mean, by_square = gradients
        constant = (by_mean / neighbours.numel()).to(weight)
        linear = (weight * (2 * by_square[:, None] / neighbours.numel())).to(weight)
        by_max, transposed = by_max.to(weight), weight.T.contiguous()
        by_centre, by_other = torch.empty_like(centre), torch.zeros_like(other)
        by_weight = centre.new_zeros(weight.shape)
        for rows in _chunks(neighbours):
            edges = neighbours[rows]
            hidden = _hidden(centre[rows], other, edges, weight.dtype)
            by_z = pointwise(hidden, linear, constant)
            by_z.view(*edges.shape, -1).scatter_add_(
                1, places[rows, None].long(), by_max[rows, None]
            )
            by_weight += by_z.T @ hidden
            by_hidden = pointwise(by_z, transposed)
            by_edge = torch.ops.aten.leaky_relu_backward(by_hidden, hidden, SLOPE, True).to(other)
            by_centre[rows] = by_edge.view(*edges.shape, -1).sum(1)
            by_other.index_add_(0, edges.flatten(), by_edge)
        return by_centre, by_other, by_weight, None, None


class _NeighbourSum(torch.autograd.Function):
    """`embedding_bag`, whose own backward pass spends most of its time on a sort."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, neighbours: Tensor) -> Tensor:
        ctx.save_for_backward(neighbours)
        return functional.embedding_bag(neighbours, x.detach(), mode="sum")

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        by_sum = gradients[0].contiguous()
        by_x = torch.zeros_like(by_sum)
        for column in ctx.saved_tensors[0].T.contiguous():
            by_x.index_add_(0, column, by_sum)
        return by_x, None


def _neighbour_max(x: Tensor, neighbours: Tensor) -> Tensor:
    sources = []
    for rows in _chunks(neighbours):
        edges = neighbours[rows]
        _, places = max_with_places(functional.embedding(edges, x.detach()))
        sources.append(edges.gather(1, places))
    return x.gather(0, torch.cat(sources))


def _first_moments(centre: Tensor, other: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and variance of centre[i] + other[j] over all edges."""
    shares = (
        torch.bincount(neighbours.flatten(), minlength=len(other)).to(other) / neighbours.numel()
    )
    centre_mean, other_mean = centre.mean(0), shares @ other
    centre, other = centre - centre_mean, other - other_mean
    around = _NeighbourSum.apply(other, neighbours) / neighbours.shape[1]
    variance = (centre * (centre + 2 * around)).mean(0) + shares @ other.square()
    return centre_mean + other_mean, variance


class EdgeConv(nn.Module):
    """`widths` are those of one or two layers, which see [x_i, x_j - x_i]."""

    def __init__(self, channels: int, widths: Sequence[int]) -> None:
        super().__init__()
        if len(widths) not in (1, 2):
            raise ValueError(f"an EdgeConv has one or two layers, not {len(widths)}")
        self.first = nn.Linear(2 * channels, widths[0], bias=False)
        self.first_norm = nn.BatchNorm1d(widths[0])
        self.second = nn.Linear(widths[0], widths[1], bias=False) if widths[1:] else None
        self.second_norm = nn.BatchNorm1d(widths[1]) if widths[1:] else None

    def forward(self, x: Tensor, neighbours: Tensor) -> Tensor:
        """[points, channels] and [points, k] -> [points, widths[-1]]"""
        device = x.device.type
        dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else x.dtype
        # Differences between close points need full precision; only the second layer does not.
        with torch.autocast(device, enabled=False):
            of_centre, of_difference = self.first.weight.chunk(2, dim=1)
            centre, other = pointwise(x, of_centre - of_difference), pointwise(x, of_difference)
            moments = _first_moments(centre, other, neighbours) if self.training else None
            scale, shift = norm_as_affine(self.first_norm, moments, neighbours.numel())
            centre, other = torch.addcmul(shift, centre, scale), other * scale
            if self.second is None or self.second_norm is None:
                return functional.leaky_relu(centre + _neighbour_max(other, neighbours), SLOPE)

            sign = torch.where(self.second_norm.weight < 0, -1, 1).to(x)
            weight = (self.second.weight * sign[:, None]).to(dtype)
            largest, mean, square = _SecondLayer.apply(
                centre, other, weight, neighbours, self.training
            )
            moments = (mean * sign, square - mean.square()) if self.training else None
            scale, shift = norm_as_affine(self.second_norm, moments, neighbours.numel())
            return functional.leaky_relu(torch.addcmul(shift, largest, scale * sign), SLOPE)

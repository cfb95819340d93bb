"""Linear, BatchNorm and LeakyReLU on every point, then the max and mean of each cloud."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .folding import SLOPE, max_with_places, norm_as_affine
from .pointwise import pointwise


class GlobalPool(nn.Module):
    """The wide layer's statistics follow from those of its narrow input. So BatchNorm folds into
    the weights, and a CPU can take one cloud at a time through its cache."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(channels, width, bias=False)
        self.norm = nn.BatchNorm1d(width)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """[clouds, points, channels] -> the max and the mean, both [clouds, width]"""
        weight, points, moments = self.linear.weight, x.flatten(0, 1), None
        with torch.autocast(x.device.type, enabled=False):
            if self.training:
                mean = points.mean(0)
                centred = points - mean
                covariance = centred.T @ centred / len(points)
                moments = weight @ mean, (weight @ covariance * weight).sum(1)
            scale, shift = norm_as_affine(self.norm, moments, len(points))
        weight, maxima, sums = weight * scale[:, None], [], []
        for clouds in x.split(1 if x.device.type == "cpu" else len(x)):
            wide = functional.leaky_relu_(pointwise(clouds.flatten(0, 1), weight, shift), SLOPE)
            wide = wide.unflatten(0, (len(clouds), -1))
            maxima.append(wide.gather(1, max_with_places(wide)[1][:, None])[:, 0])
            sums.append(wide.sum(1))
        return torch.cat(maxima).to(x), torch.cat(sums).to(x) / x.shape[1]

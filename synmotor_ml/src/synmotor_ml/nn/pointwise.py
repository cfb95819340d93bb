"""A linear map of many points, by the fastest route that the device has."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def pointwise(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`functional.linear` of [points, channels]."""
    if x.device.type != "cpu" or x.dtype != torch.float32 or torch.is_autocast_enabled("cpu"):
        return functional.linear(x, weight, bias)
    # A convolution goes to oneDNN and a product to MKL, which runs at half speed on AMD.
    image = x.reshape(1, 1, *x.shape).permute(0, 3, 1, 2)
    mapped = functional.conv2d(image, weight[..., None, None], bias)
    return mapped.permute(0, 2, 3, 1).reshape(len(x), -1)


class Pointwise(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return pointwise(input, self.weight, self.bias)

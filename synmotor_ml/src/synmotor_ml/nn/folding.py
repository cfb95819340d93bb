"""What lets BatchNorm, LeakyReLU and a max be reordered and folded into a linear layer."""

import torch
from torch import Tensor, nn
from torch.nn import functional

SLOPE = 0.2  # of every LeakyReLU


def norm_as_affine(
    norm: nn.BatchNorm1d, moments: tuple[Tensor, Tensor] | None, count: int
) -> tuple[Tensor, Tensor]:
    """The scale and shift that `norm` applies.

    In training, `moments` are the mean and variance of a batch of `count`; they are recorded.
    """
    running_mean, running_var = norm.running_mean, norm.running_var
    assert running_mean is not None and running_var is not None and norm.momentum is not None
    mean, variance = moments or (running_mean, running_var)
    variance = variance.clamp_min(0)
    if moments:
        with torch.no_grad():
            running_mean.lerp_(mean, norm.momentum)
            running_var.lerp_(variance * count / max(count - 1, 1), norm.momentum)
    scale = norm.weight * torch.rsqrt(variance + norm.eps)
    return scale, norm.bias - mean * scale


def max_with_places(x: Tensor) -> tuple[Tensor, Tensor]:
    """`x.max(1)` of [a, b, channels], without gradients.

    On the CPU, pooling is vector code and `max` is not.
    """
    image = x.detach()[:, None].permute(0, 3, 1, 2)
    values, places = functional.max_pool2d(image, (1, x.shape[1]), return_indices=True)
    return values.flatten(1), places.flatten(1)

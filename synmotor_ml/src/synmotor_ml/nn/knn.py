"""Exact nearest neighbours within equally large clouds."""

import torch
from torch import Tensor

from .pointwise import pointwise

_GROUP = 8
_CPU_ROWS = 1024  # of the distance matrix at a time, so that they stay in the cache


def _largest(scores: Tensor, k: int) -> Tensor:
    """The columns of each row's k largest scores, in no order."""
    columns = scores.shape[-1]
    groups = columns // _GROUP
    if scores.device.type != "cpu" or columns % _GROUP or groups < 2 * k:
        return scores.topk(k, sorted=False).indices
    # The CPU's topk is scalar code, and its max is not. The k best lie in the k groups with the
    # best maxima, so two short selections replace one long one.
    best_groups = scores.unflatten(-1, (_GROUP, groups)).amax(-2).topk(k, sorted=False).indices
    candidates = (best_groups[..., None, :] + torch.arange(0, columns, groups)[:, None]).flatten(-2)
    return candidates.gather(-1, scores.gather(-1, candidates).topk(k, sorted=False).indices)


@torch.no_grad()
def nearest_neighbours(x: Tensor, k: int) -> Tensor:
    """[clouds, points, channels] -> [clouds * points, k] rows of the flattened `x`.

    A point is one of its own neighbours.
    """
    clouds, points, _ = x.shape
    if points < k:
        raise ValueError(f"{k} neighbours need at least {k} points, and a cloud has {points}")
    with torch.autocast(x.device.type, enabled=False):
        x = x - x.mean(1, keepdim=True)  # far from the origin, the products would lose the gaps
        # a.b - |b|^2 / 2 is largest for the b nearest to a, and one product gives it.
        queries = torch.cat([x, torch.ones_like(x[..., :1])], -1)
        keys = torch.cat([x, -0.5 * x.square().sum(-1, keepdim=True)], -1)
        if x.device.type == "cpu":
            blocks = [
                _largest(pointwise(rows, keys[cloud]), k)
                for cloud in range(clouds)
                for rows in queries[cloud].split(_CPU_ROWS)
            ]
            found = torch.cat(blocks).view(clouds, points, k)
        else:
            found = _largest(queries @ keys.mT, k)
    first_rows = torch.arange(0, clouds * points, points, device=x.device)
    return (found + first_rows[:, None, None]).flatten(0, 1)

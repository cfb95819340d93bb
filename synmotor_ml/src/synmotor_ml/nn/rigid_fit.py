"""The rigid motion that takes points nearest to their targets, with a weight for each axis."""

import torch
from torch import Tensor

_STEPS = 3
_DAMPING = 1e-7


def moved(matrix: Tensor, points: Tensor) -> Tensor:
    """[..., 4, 4] on [..., N, 3]"""
    return points @ matrix[..., :3, :3].mT + matrix[..., None, :3, 3]


def _matrix(turn: Tensor, shift: Tensor) -> Tensor:
    last = turn.new_tensor([0, 0, 0, 1]).expand(len(turn), 1, 4)
    return torch.cat([torch.cat([turn, shift[..., None]], 2), last], 1)


def _crossed_with_axes(vectors: Tensor) -> Tensor:
    """[..., 3, 3], whose row k is the vector x axis k."""
    x, y, z = vectors.unbind(-1)
    zero = torch.zeros_like(x)
    return torch.stack([zero, z, -y, -z, zero, x, y, -x, zero], -1).unflatten(-1, (3, 3))


def _kabsch(points: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    share = weights.amin(2, keepdim=True) + 1e-20
    share = share / share.sum(1, keepdim=True)
    here, there = ((share * each).sum(1, keepdim=True) for each in (points, targets))
    spread = ((targets - there) * share).mT @ (points - here)
    left, _, right = torch.linalg.svd(spread.nan_to_num().cpu())
    left[..., 2] *= torch.det(left @ right)[:, None]
    turn = (left @ right).to(points.device)
    return _matrix(turn, (there - here @ turn.mT)[:, 0])


def _gauss_newton(fit: Tensor, points: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    now = moved(fit, points)
    along = torch.eye(3, device=now.device).expand(*now.shape, 3)
    slopes = torch.cat([_crossed_with_axes(now), along], -1).flatten(1, 2)
    weighted = (slopes * weights.flatten(1)[..., None]).mT
    normal = (weighted @ slopes).cpu().double() + _DAMPING * torch.eye(6)
    wanted = (weighted @ (targets - now).flatten(1)[..., None]).cpu().double()
    step = torch.linalg.solve(normal, wanted)[..., 0].float()
    turn = torch.linalg.matrix_exp(_crossed_with_axes(step[:, :3]).mT)
    return _matrix(turn, step[:, 3:]).to(fit.device) @ fit


def fit_rigid(points: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """All three are [fits, N, 3]; returns [fits, 4, 4]. Gradients pass through the last step."""
    weights = weights / (weights.sum((1, 2), keepdim=True) + 1e-12)
    with torch.no_grad():
        fit = _kabsch(points, targets, weights)
        for _ in range(_STEPS - 1):
            fit = _gauss_newton(fit, points, targets, weights)
    return _gauss_newton(fit, points, targets, weights)

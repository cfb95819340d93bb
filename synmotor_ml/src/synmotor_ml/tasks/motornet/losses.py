"""MotorNet's losses."""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.data import Data

from ...finding import GEAR_KINDS, KINDS, SCREW_KINDS
from ...models.motornet import (
    CLOSE_UP,
    DIAMETER,
    KEY_GRID,
    OFFSET,
    SLOT,
    Matches,
    Measures,
    MotorNet,
)
from ...nn.height_maps import View, close_up, overview, pooled, widened
from ...nn.painting import Painting
from ...nn.rigid_fit import moved
from ...runtime import exactly
from ...schema import SCREW_CLASSES
from ..base import Losses
from .samples import OVERVIEW

HEAT_SPREAD_CM = 0.3
_VOTERS = 25  # the pixels nearest to a key point
# A point's chance of being in the loss. It goes by place and not by label, and so adds no bias.
_NEAR_SCREW, _NEAR_BORDER, _ON_MOTOR, _ELSEWHERE = 0.7, 0.2, 0.03, 0.005
_WEIGHTS = {
    "labels": 12, "sighting": 4, "votes": 3, "motor_matches": 3,
    "heat": 2, "on_motor": 2, "motor_turn": 2, "motor_shift": 2, "diameters": 2,
}  # fmt: skip


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    weights = weights.expand_as(values)
    return (values * weights).sum() / weights.sum().clamp_min(1)


def _off(error: Tensor, scale: float) -> Tensor:
    """Steep near 0 and flat far out, so that each term is worked on at its own scale."""
    return (error.abs() / scale).log1p()


def _entropy(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(logits, truth, reduction="none")


def _stack(samples: list[Data], name: str) -> Tensor:
    return torch.stack([sample[name] for sample in samples])


def _likelihood(matches: Matches, truth: Tensor, weights: Tensor) -> Tensor:
    """Laplace's, so that each pixel learns how far off it tends to be."""
    error = (matches.there - moved(truth, matches.surface)).abs()
    return _mean(error * (-matches.log_spread).exp() + matches.log_spread, weights[..., None])


def _matching(name: str, matches: Matches, truth: Tensor, weights: Tensor) -> Losses:
    """Of each pixel, and of the fit to all of them."""
    left, fitted = matches.fit() @ torch.linalg.inv(truth), (weights.sum(1) > 100)[:, None].float()
    degrees = (left[:, :3, :3] - torch.eye(3, device=left.device)).flatten(1) * 180 / math.pi
    return {
        f"{name}_matches": _likelihood(matches, truth, weights),
        f"{name}_turn": _mean(_off(degrees, 0.5), fitted),
        f"{name}_shift": _mean(_off(left[:, :3, 3], 0.1), fitted) / 2,
    }


def _overview_losses(model: MotorNet, samples: list[Data]) -> Losses:
    views = [overview(sample.far_pos, sample.far_from_cloud, OVERVIEW) for sample in samples]
    shares = torch.stack(
        [
            (view.binned.image(sample.far_on_motor) / view.counts.clamp_min(1)).flatten()
            for view, sample in zip(views, samples, strict=True)
        ]
    )
    sighting, seen = model.sight(views), torch.stack([view.seen for view in views])
    with exactly(seen):
        return {
            "sighting": _mean(_entropy(sighting.on_motor, shares), seen),
            "sighting_matches": _likelihood(
                sighting.motor, _stack(samples, "pivot_from_far"), shares
            ),
        }


def _key_point_losses(found: Measures, samples: list[Data], real: Tensor) -> Losses:
    kind, slot, vote, screw = (
        _stack(samples, f"key_{n}") for n in ("kind", "slot", "vote", "screw")
    )
    centres = KEY_GRID.centres(kind.device).flatten(1).T
    nearness = (-torch.cdist(vote[..., OFFSET], centres).square() / 2 / HEAT_SPREAD_CM**2).exp()
    of_kind = (kind[..., None] == torch.arange(len(KINDS), device=kind.device)) * real[
        :, None, None
    ]
    heat = (nearness.mT @ of_kind).clamp_max(1)

    weight, pixel = (nearness * of_kind.sum(2, keepdim=True)).topk(_VOTERS)
    sample, kind = (
        torch.arange(len(kind), device=kind.device)[:, None, None],
        kind.long()[..., None],
    )
    voted = found.votes[sample, pixel, kind] + functional.pad(centres[pixel], (0, 2))
    errors = voted - vote[:, :, None]
    agreed = (errors * weight[..., None]).sum(2) / weight.sum(2, keepdim=True).clamp_min(1e-6)
    is_screw = weight * (screw[..., :1] > 0)
    is_gear = weight * ((kind >= len(SCREW_KINDS)) & (kind < len(SCREW_KINDS + GEAR_KINDS)))
    of_screw, slot = found.of_screw[sample, pixel], slot.long()[..., None].expand_as(pixel)
    slots = functional.cross_entropy(
        of_screw[..., SLOT].movedim(-1, 1), slot.clamp_min(0), reduction="none"
    )
    return {
        "heat": (_entropy(found.heat, heat) * real[:, None, None]).sum() / heat.sum().clamp_min(50),
        "votes": _mean(_off(errors[..., :DIAMETER], 0.1), weight[..., None]),
        "agreed_votes": _mean(_off(agreed[..., :DIAMETER], 0.05), weight.amax(2, keepdim=True)),
        "diameters": _mean(_off(errors[..., DIAMETER], 0.05), is_gear),
        "screw_boxes": _mean(
            _off(of_screw[..., : SLOT.start] - screw[:, :, None], 0.1), is_screw[..., None]
        ),
        "slots": _mean(slots, weight * (slot >= 0)),
    }


def _whole_motor_losses(found: Measures, samples: list[Data], real: Tensor) -> Losses:
    sizes = _stack(samples, "sizes")
    has_size = sizes.isfinite() * real[:, None]
    types = functional.cross_entropy(
        found.motor_type, _stack(samples, "motor_type"), reduction="none"
    )
    bounds = _off(found.bounds - _stack(samples, "bounds"), 0.5)
    return {
        "is_motor": _entropy(found.is_motor, real).mean(),
        "type": _mean(types, real),
        "bounds": _mean(bounds, real[:, None, None]) / 2,
        "sizes": _mean(_off(found.sizes - sizes.nan_to_num(), 0.5), has_size) / 2,
        "has_size": _mean(_entropy(found.has_size, has_size), real[:, None]) / 2,
    }


def _points_to_learn(view: View, labels: Tensor) -> Tensor:
    highest, lowest = (view.binned.image(labels.float(), of) for of in ("max", "min"))
    lowest = lowest.where(view.counts > 0, highest.max())
    screws = (highest >= SCREW_CLASSES.start) & (highest < SCREW_CLASSES.stop)
    border = widened(highest, 3) > -widened(-lowest, 3)
    chance = torch.maximum(widened(screws, 5) * _NEAR_SCREW, border * _NEAR_BORDER)
    chance = torch.maximum(chance, (highest > 0) * _ON_MOTOR).clamp_min(_ELSEWHERE)
    chance = view.binned.at_points(chance)
    return (torch.rand_like(chance) < chance).nonzero()[:, 0]


def losses_of(
    model: MotorNet, samples: list[Data], paintings: Iterable[Painting | None]
) -> tuple[Tensor, Losses]:
    """The weighted sum, and its parts."""
    views = [
        close_up(sample.pos, sample.near_from_cloud, CLOSE_UP, painting)
        for sample, painting in zip(samples, paintings, strict=True)
    ]
    losses, found = _overview_losses(model, samples), model.measure(views)
    real, logits, truth, shares = _stack(samples, "is_motor"), [], [], []
    for sample, view, fine in zip(samples, views, found.fine, strict=True):
        on_motor = view.binned.image((sample.y > 0).float())
        shares.append((pooled(on_motor) / pooled(view.counts).clamp_min(1)).flatten())
        points = _points_to_learn(view, sample.y)[: None if sample.is_motor else 0]
        logits.append(model.label(fine, view, points))
        truth.append(sample.y[points])
    with exactly(real):
        labels = functional.cross_entropy(torch.cat(logits), torch.cat(truth), reduction="none")
        share, seen = torch.stack(shares), torch.stack([view.seen for view in views])
        losses["labels"] = labels.sum() / max(len(labels), 1)
        judged = real.where(share.any(1), 1)  # all but a motor that is askew
        losses["on_motor"] = _mean(_entropy(found.on_motor, share), seen * judged[:, None])
        for name, matches, frame, weights in (
            ("motor", found.motor, "pivot_from_near", share * seen),
            ("fixture", found.fixture, "fixture_from_near", (1 - share) * seen),
        ):
            losses |= _matching(name, matches, _stack(samples, frame), weights * real[:, None])
        del losses["fixture_shift"]  # only its angles are reported
        losses |= _key_point_losses(found, samples, real) | _whole_motor_losses(
            found, samples, real
        )
    total = torch.stack([loss * _WEIGHTS.get(name, 1) for name, loss in losses.items()]).sum()
    return total, losses

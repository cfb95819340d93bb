"""Read a motor off one close-up's outputs."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.special import log_softmax

from ...data.motors import Array
from ...finding import GEAR_KINDS, KINDS, SCREW_KINDS, Finding, KeyPoint
from ...models.motornet import AXIS, DIAMETER, HEIGHT, KEY_GRID, OFFSET, SIZE, SLOT, Measures
from ...schema import MOST_SCREWS

_MOST = {"cover_screw": MOST_SCREWS, "side_screw": 2}
_SIZE_OF = {"pot_end": 0, "stub_end": 1, "lower_gear": 2, "upper_gear": 3}
_LEAST_HEAT = dict.fromkeys(SCREW_KINDS, 0.35) | dict.fromkeys(GEAR_KINDS, 0.15)  # to be there
_VOTERS_CM = 0.45  # from a peak; two screws are at least 0.84 apart
_END_VOTERS_CM = 1.5  # an end of the pot may be hidden, and its heat is then spread out
_LEAST_FIXTURE_CM2 = 5.0
_APART = 5  # pixels, the side of a square with one peak
_GAP_NATS = 3.0  # against a slot past the number of screws, which means that one is missing


def _peaks(heat: Array, most: int, least: float) -> list[int]:
    image = heat.reshape(KEY_GRID.rows, KEY_GRID.columns)
    found = np.flatnonzero((image == ndimage.maximum_filter(image, _APART)) & (image > least))
    return list(found[np.argsort(-heat[found])][:most])


def _on_motor(x: float, z: float, y: float, pivot_from_near: Array) -> Array:
    """The point of the close-up's column at `x` and `z` that has this `y` in the pivot frame."""
    start, along = pivot_from_near[:3] @ (x, 0, z, 1), pivot_from_near[:3, 1]
    return np.asarray(start + along * (y - start[1]) / max(along[1], 0.1))


def _key_points(found: Measures, pivot_from_near: Array, has_size: Array) -> list[KeyPoint]:
    heats, votes, of_screw = (
        each[0].cpu().numpy() for each in (found.heat.sigmoid(), found.votes, found.of_screw)
    )
    centres = KEY_GRID.centres(found.heat.device).flatten(1).T.cpu().numpy()
    points, slot_logits = [], []
    for number, kind in enumerate(KINDS):
        if kind in _SIZE_OF and has_size[_SIZE_OF[kind]] <= 0:
            continue
        heat, reach = heats[:, number], _END_VOTERS_CM if kind.endswith("_end") else _VOTERS_CM
        for peak in _peaks(heat, _MOST.get(kind, 1), _LEAST_HEAT.get(kind, 0)):
            near = np.flatnonzero(np.square(centres - centres[peak]).sum(1) < reach**2)
            weights = np.square(heat[near] / heat[peak])
            vote = np.average(votes[near, number], 0, weights)
            x, z = vote[OFFSET] + np.average(centres[near], 0, weights)
            position = _on_motor(x, z, vote[HEIGHT], pivot_from_near)
            point = KeyPoint(kind, position, float(heat[peak]), float(vote[DIAMETER]))
            if kind in SCREW_KINDS:
                screw = np.average(of_screw[near], 0, weights).astype(float)
                along = np.abs(screw[AXIS]).argmax()
                axis = np.eye(3)[along] * np.sign(screw[AXIS][along]) + 0.0
                point = replace(point, axis=axis, size=np.abs(screw[SIZE]))
                slot_logits += [screw[SLOT]] if kind == "cover_screw" else []
            points.append(point)
    if slot_logits:  # the cover screws come first
        gaps = _GAP_NATS * (np.arange(MOST_SCREWS) >= len(slot_logits))
        for row, slot in zip(
            *linear_sum_assignment(gaps - log_softmax(slot_logits, 1)), strict=True
        ):
            points[row] = replace(points[row], slot=int(slot) + 1)
    return points


def finding_of(found: Measures, pivot_from_near: Array, near_from_cloud: Array) -> Finding:
    sizes, has_size, bounds, fixture_from_near = (
        each[0].cpu().double().numpy()
        for each in (found.sizes, found.has_size, found.bounds, found.fixture.fit())
    )
    points = _key_points(found, pivot_from_near, has_size)
    z = {point.kind: point.position[2] for point in points}
    sizes[has_size <= 0], top = np.nan, np.nan
    if {"pot_end", "stub_end"} <= z.keys():
        sizes[:2], top = (-z["pot_end"], z["pot_end"] - z["stub_end"]), -z["stub_end"]
        bounds[0, 2] = -top
    for point in points:
        if point.kind in GEAR_KINDS:
            sizes[2 + GEAR_KINDS.index(point.kind)] = point.diameter
    has_fixture = bool(found.fixture.trust.sum() * KEY_GRID.cell**2 > _LEAST_FIXTURE_CM2)
    return Finding(
        np.linalg.inv(pivot_from_near @ near_from_cloud),
        fixture_from_near @ np.linalg.inv(pivot_from_near) if has_fixture else np.eye(4),
        int(found.motor_type.argmax()),
        sizes,
        top,
        np.sort(bounds, axis=0),
        points,
        float(found.is_motor.sigmoid()),
        float(found.motor_type.softmax(1).max()),
        has_fixture,
    )

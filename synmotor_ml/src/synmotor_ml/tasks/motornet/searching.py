"""Where in a cloud a motor may lie, and from which side the cloud was seen. In cm."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree
from torch import Tensor

from ...data.motors import Array, Integers
from ...data.sampling import spread_out
from ...geometry import looking
from ...models.motornet import OVERVIEW_CELL, MotorNet
from ...nn.height_maps import Grid, box_mean, overview
from ...nn.rigid_fit import moved
from ...runtime import exactly

WIDEST_CM = 200.0  # that is searched, round the cloud's median
_MOTOR_CM = 14.0  # from its middle to its farthest part
_LEAST_CM2 = 15.0  # of the overview that must look like a motor
_OVERVIEW_POINTS, _OVERVIEW_SHARE = 30_000, 1 / 12  # of a cloud's points: the more of the two
_PLACES = 2  # tried in one overview
_NORMALS, _NEIGHBOURS = 3000, 10


def for_overview(count: int, rng: Generator) -> Integers:
    return spread_out(count, max(_OVERVIEW_POINTS, count * _OVERVIEW_SHARE), rng)


def likely_views(pos: Array) -> list[Array]:
    """Most surfaces in a scan face its sensor. The likelier of the three axes come first."""
    few = pos[spread_out(len(pos), _NORMALS, np.random.default_rng(0))].astype(float)
    patches = few[KDTree(few).query(few, _NEIGHBOURS)[1]]
    patches -= patches.mean(1, keepdims=True)
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][..., 0]
    return list(np.linalg.eigh(normals.T @ normals)[1].T[::-1])


def _grid_round(pos: Tensor, view_from_cloud: Tensor, multiple: int) -> Grid:
    with exactly(pos):
        low, high = (
            moved(view_from_cloud, pos)[:, ::2].clamp(-WIDEST_CM / 2, WIDEST_CM / 2).aminmax(dim=0)
        )
    columns, rows = (((high - low) / OVERVIEW_CELL / multiple).long() + 1) * multiple
    return Grid(OVERVIEW_CELL, int(rows), int(columns), *low.tolist())


def sightings(model: MotorNet, pos: Tensor, view: Array) -> Iterator[tuple[float, Array]]:
    """The area that agrees on a motor's pose, in cm2, and that pose: pivot_from_cloud."""
    view_from_cloud = pos.new_tensor(looking(view))
    grid = _grid_round(pos, view_from_cloud, model.finder.multiple)
    matches = model.sight([overview(pos, view_from_cloud, grid)]).motor
    left, centres = matches.trust[0].square(), grid.centres(pos.device).flatten(1).T
    for _ in range(_PLACES):
        middle = box_mean(left.view(grid.rows, -1), int(_MOTOR_CM / grid.cell) | 1).argmax()
        near = ((centres - centres[middle]).norm(dim=1) < _MOTOR_CM) & (left > 0.1)
        if near.sum() * grid.cell**2 < _LEAST_CM2:
            return
        part, left = type(matches)(*(each[:, near] for each in matches)), left * ~near
        with exactly(pos):
            part = part._replace(trust=part.agreeing(within=1))
            fit = part.fit()[0] @ view_from_cloud
        yield float(part.trust.sum()) * grid.cell**2, fit.cpu().double().numpy()

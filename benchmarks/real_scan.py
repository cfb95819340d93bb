"""Measure and draw the structured-light sensor's scan of an opened motor beside a real one."""

import argparse
from pathlib import Path

import numpy as np
import open3d
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from synmotor.motor import MotorSpec, build_motor
from synmotor.motor.layout import Array
from synmotor.scene import look_at, stage
from synmotor.sensors import SENSORS, scan

NEIGHBOURS = 30


def simulated() -> Array:
    """In mm, with the gears towards +y and z up, and cropped about as the real one is."""
    cell = stage(build_motor(MotorSpec(type=2, cover_off=True)), rotation_deg=(0, 0, 0))
    pose = look_at(cell.seat + np.array([0.12, 0.03, 0.62]), cell.seat)
    cloud = scan(cell.surfaces(), SENSORS["structured_light"], pose)
    x, y, z = (cloud.xyz(world=True)[cloud.kept()] * 1000).T
    return np.column_stack([-y, x, z])[(np.abs(y) < 65) & (np.abs(x) < 120) & (z > 110)]


def measures(points: Array) -> tuple[dict[str, float], Array]:
    """The figures, and each point's spread about the plane through its neighbours."""
    distances, nearest = KDTree(points).query(points, NEIGHBOURS)
    around = points[nearest] - points[nearest].mean(axis=1, keepdims=True)
    least = np.linalg.eigvalsh(around.transpose(0, 2, 1) @ around)[:, 0]
    spread = np.sqrt(least.clip(0) / (NEIGHBOURS - 3))
    figures = {
        "points": len(points),
        "spacing (mm)": np.median(distances[:, 1]),
        **{f"spread, {p}th percentile (mm)": np.percentile(spread, p) for p in (10, 25, 50, 90)},
        "stray points (%)": 100 * np.mean(distances[:, 4] > 3),
    }
    return figures, spread


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scan", help="A real scan of a motor as a PCD file, in mm with z up")
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    real = np.unique(np.asarray(open3d.io.read_point_cloud(arguments.scan).points), axis=0)
    figure, columns = Figure((16, 8), dpi=110, layout="constrained"), []
    panels = figure.subplots(1, 4)
    for place, (title, points) in enumerate({"real": real, "simulated": simulated()}.items()):
        points = points[np.argsort(points[:, 2])]
        figures, spread = measures(points)
        columns.append(figures)
        top = np.percentile(points[:, 2], 99)
        styles = {
            "height": (points[:, 2], top - 60, top, "turbo"),
            "spread": (spread, 0, 0.3, "viridis"),
        }
        for panel, (name, (values, low, high, colours)) in zip(
            panels[place::2], styles.items(), strict=True
        ):
            panel.scatter(*points[:, :2].T, 0.8, values, vmin=low, vmax=high, cmap=colours, lw=0)
            panel.set(title=f"{title}: {name}", aspect="equal", xticks=[], yticks=[])
    print(f"{'':34}{'real':>10}{'simulated':>11}")
    for name in columns[0]:
        print(f"{name:34}" + "".join(f"{column[name]:10.3g} " for column in columns))
    arguments.picture.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(arguments.picture)


if __name__ == "__main__":
    main()

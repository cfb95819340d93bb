"""Predicted labels above the true ones, as the camera saw them."""

from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from .data.crops import Crops
from .data.motors import Integers
from .schema import CLASSES

_COLOURS = to_rgba_array([
    "#c4c8cf", "#2e8b57", "#9ad04e", "#f2c500", "#f08a24", "#c026d3", "#e11d2e",
    "#5b4636", "#0e7490", "#2563eb", "#93c5fd",
])  # fmt: skip


def draw_labels(crops: Crops, predicted: dict[int, Integers], path: Path) -> None:
    """`predicted` has a label for every point of some rows of `crops`."""
    figure = Figure((max(3 * len(predicted), 9), 9), dpi=110, layout="constrained")
    columns = figure.subplots(2, len(predicted), squeeze=False).T
    shown: set[int] = set()
    for (row, labels), panels in zip(predicted.items(), columns, strict=True):
        points, motors = crops.points(row), crops.motors
        across, down, depth = points.xyz.T
        # Darker with depth, so that the shapes show within one class.
        light = np.interp(depth, np.percentile(depth, (1, 99)), (1, 0.65))[:, None]
        for panel, title, classes in zip(
            panels, ("predicted", "true"), (labels, points.labels), strict=True
        ):
            panel.scatter(
                across / depth, -down / depth, 0.6, _COLOURS[classes, :3] * light, marker="s", lw=0
            )
            panel.set_title(f"{motors.ids[row]}, type {motors.types[row]}: {title}", size=11)
            panel.set_aspect("equal")
            panel.set_axis_off()
            shown.update(np.unique(classes).tolist())
    legend = [Patch(color=_COLOURS[c], label=CLASSES[c].replace("_", " ")) for c in sorted(shown)]
    figure.legend(handles=legend, loc="outside lower center", ncols=7, frameon=False)
    figure.savefig(path)

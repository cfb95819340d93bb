"""The plots of a classifier's report."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from ...data.motors import Array
from .scoring import Scored

_MOST_NAMED = 20  # classes, in a legend or with their figures in the cells
_PLAIN_TEXT: Any = {"text.parse_math": False}  # a class's name stays text


def _figure(height: float) -> Figure:
    return Figure((11.5, height), dpi=100, layout="constrained")


def _picture(figure: Figure) -> Image.Image:
    figure.savefig(png := io.BytesIO(), format="png")
    return Image.open(png)


@matplotlib.rc_context(_PLAIN_TEXT)
def class_by_view(accuracy: Array, classes: Sequence[str]) -> Image.Image:
    """`accuracy` is [classes, views], in per cent."""
    views = accuracy.shape[1]
    figure = _figure(1.2 + min(0.36 * len(classes), 20))
    plot = figure.subplots()
    plot.imshow(accuracy, cmap="RdYlBu", vmin=0, vmax=100, aspect="auto")
    plot.set(xticks=range(views), yticks=range(len(classes)), yticklabels=classes)
    plot.set_xlabel("view, from the top down")
    for (row, view), value in np.ndenumerate(accuracy if len(classes) <= _MOST_NAMED else []):
        ink = "black" if 15 < value < 85 else "white"
        plot.text(view, row, f"{value:.0f}", ha="center", va="center", fontsize=8, color=ink)
    return _picture(figure)


def roc_points(chances: Array, is_true: np.ndarray) -> tuple[Array, Array]:
    """False and true positive rates, at each threshold."""
    order = np.argsort(-chances, kind="stable")
    last = np.flatnonzero(np.diff(chances[order], append=-1))
    false, true = (np.append(0, np.cumsum(of[order])[last]) for of in (~is_true, is_true))
    return false / false[-1], true / true[-1]


@matplotlib.rc_context(_PLAIN_TEXT)
def roc_curves(scored: Scored, classes: Sequence[str]) -> Image.Image:
    figure = _figure(5)
    whole, corner = figure.subplots(1, 2)
    names = []
    for label, area in enumerate(scored.areas()):
        if area is not None:
            points = roc_points(scored.probabilities[:, label], scored.labels == label)
            whole.plot(*points, linewidth=1.2)
            corner.plot(*points, linewidth=1.2)
            names.append(f"{classes[label]}: AUC {area:.3f}")
    for plot in whole, corner:
        plot.set(xlabel="false positive rate", ylabel="true positive rate")
        plot.grid(alpha=0.3)
    corner.set(xlim=(0, 0.1), ylim=(0.5, 1.005))
    if 0 < len(names) <= _MOST_NAMED:
        whole.legend(whole.lines, names, loc="lower right")
    return _picture(figure)


def sweeps(curves: Mapping[str, Mapping[str, float]]) -> Image.Image:
    """Each curve is named by its axis, and maps levels to accuracies."""
    figure = _figure(4)
    for place, (name, curve) in enumerate(curves.items(), 1):
        plot: Axes = figure.add_subplot(1, len(curves), place)
        plot.plot(list(map(float, curve)), list(curve.values()), marker="o")
        plot.set(xlabel=name, ylabel="top-1 (%)", ylim=(0, 101))
        plot.grid(alpha=0.3)
    return _picture(figure)

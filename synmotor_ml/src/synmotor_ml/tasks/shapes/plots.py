"""The plots of a classifier's report."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from ...data.motors import Array
from .scoring import Scored

_MOST_NAMED = 20  # classes, in a legend or with their figures in the cells


@contextmanager
def _drawn(into: list[Image.Image], width: float, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context({"text.parse_math": False}):  # a class's name stays text
        yield (figure := Figure((width, height), dpi=100, layout="constrained"))
        figure.savefig(png := io.BytesIO(), format="png")
    into.append(Image.open(png))


def class_by_view(accuracy: Array, classes: Sequence[str]) -> Image.Image:
    """`accuracy` is [classes, views], in per cent."""
    picture, views = list[Image.Image](), accuracy.shape[1]
    with _drawn(picture, 11.5, 1.2 + min(0.36 * len(classes), 20)) as figure:
        plot = figure.subplots()
        plot.imshow(accuracy, cmap="RdYlBu", vmin=0, vmax=100, aspect="auto")
        plot.set(xticks=range(views), yticks=range(len(classes)), yticklabels=classes)
        plot.set_xlabel("view, from the top down")
        for (row, view), value in np.ndenumerate(accuracy if len(classes) <= _MOST_NAMED else []):
            ink = "black" if 15 < value < 85 else "white"
            plot.text(view, row, f"{value:.0f}", ha="center", va="center", fontsize=8, color=ink)
    return picture[0]


def roc_points(chances: Array, is_true: np.ndarray) -> tuple[Array, Array]:
    """False and true positive rates, at each threshold."""
    order = np.argsort(-chances, kind="stable")
    last = np.flatnonzero(np.diff(chances[order], append=-1))
    false, true = (np.append(0, np.cumsum(of[order])[last]) for of in (~is_true, is_true))
    return false / false[-1], true / true[-1]


def roc_curves(scored: Scored, classes: Sequence[str]) -> Image.Image:
    picture = list[Image.Image]()
    with _drawn(picture, 11.5, 5) as figure:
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
    return picture[0]


def sweeps(curves: Mapping[str, Mapping[str, float]]) -> Image.Image:
    """Each curve is named by its axis, and maps levels to accuracies."""
    picture = list[Image.Image]()
    with _drawn(picture, 11.5, 4) as figure:
        for place, (name, curve) in enumerate(curves.items(), 1):
            plot: Axes = figure.add_subplot(1, len(curves), place)
            plot.plot(list(map(float, curve)), list(curve.values()), marker="o")
            plot.set(xlabel=name, ylabel="top-1 (%)", ylim=(0, 101))
            plot.grid(alpha=0.3)
    return picture[0]

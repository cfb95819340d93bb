"""The Par3DNet paper's evaluation: accuracies, confusion, views, ROC and noise."""

from pathlib import Path

import numpy as np
from PIL import Image

from ...config import EvaluateConfig
from ...data.motors import Integers
from ...data.sampling import evenly
from ...data.view_sets import class_key, is_view_set, objects_in
from ...data.views import Views
from ...errors import InputError
from ...metrics import Metrics, intervals
from ...picture import draw_view, sheet
from ...report import Evaluation, confusion_table, figure_section
from . import plots
from .disturbing import noisy, occluded
from .network import ShapeNetwork
from .scoring import NEAR_DEG, Change, Scored, score, some_rows

NOISE_LEVELS = (0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10)  # per cent of the object's size
OCCLUSIONS = (0, 10, 25, 40, 60)  # per cent of the view's points
_SWEPT_VIEWS, _DRAWN = 2000, 8
_TITLES = {
    "top1": "Top-1 (%)",
    "top3": "Top-3 (%)",
    "all_views": "All views together (%)",
    "class_mean": "Top-1, mean of classes (%)",
    "direction_near": f"Direction within {NEAR_DEG} deg (%)",
    "direction_error": "Direction, median error (deg)",
    "auc": "AUC, mean of classes",
    "type_accuracy": "Type accuracy (%)",
}
_PAPER: dict[str, Metrics] = {
    "Par3DNet": {"top1": 78.39, "top3": 94.36, "all_views": 88.98},
    "PointNet": {"top1": 71.25, "top3": 88.93},
}
_NOTE = "The paper (Par3DNet, Applied Sciences, 2020) scored its authors' own views of ModelNet10."


def _matched(network: ShapeNetwork, data: Path, config: EvaluateConfig) -> tuple[Views, list[str]]:
    """The objects of the network's classes, and the names of the other classes."""
    known, objects = set(map(class_key, network.classes)), objects_in(data, config.split)
    others = sorted({each.label for each in objects if class_key(each.label) not in known})
    if not (objects := [each for each in objects if each.label not in others]):
        raise InputError(
            f"{data} has the classes {', '.join(others)}, and the network knows none of them: "
            f"it has {', '.join(network.classes)}"
        )
    return Views([objects[n] for n in evenly(len(objects), config.most)], network.classes), others


def _sweeps(network: ShapeNetwork, views: Views) -> dict[str, dict[str, float]]:
    rows = some_rows(views, _SWEPT_VIEWS)

    def top1(change: Change | None) -> float:
        return float(100 * score(network, views, rows, change).right.mean())

    def with_noise(level: float) -> Change:
        return lambda axes, size, rng: noisy(axes, size * level / 100, rng)

    def hidden(share: float) -> Change:
        return lambda axes, size, rng: occluded(axes, share / 100, rng)

    clean = top1(None)
    return {
        name: {f"{level:g}": top1(change(level)) if level else clean for level in levels}
        for name, change, levels in (
            ("noise", with_noise, NOISE_LEVELS),
            ("occlusion", hidden, OCCLUSIONS),
        )
    }


def _drawn(views: Views, scored: Scored, rows: Integers) -> Image.Image:
    panels = []
    for row in rows:
        guess, true = int(scored.probabilities[row].argmax()), views.classes[scored.labels[row]]
        said = f"{views.classes[guess]} {scored.probabilities[row, guess]:.2f}"
        panels.append((f"{true}, taken for {said}", draw_view(views.axes(row).T, None, 240)))
    columns = min(4, len(panels))
    panels += [("", Image.new("RGB", (1, 1), "white"))] * (-len(panels) % columns)
    return sheet([panels[n : n + columns] for n in range(0, len(panels), columns)], [])


def _pictures(views: Views, scored: Scored) -> dict[str, Image.Image]:
    by_truth = np.argsort(scored.probabilities[np.arange(len(views)), scored.labels])
    # One view of each object, or the worst would all show the same.
    worst = by_truth[np.sort(np.unique(scored.owners[by_truth], return_index=True)[1])]
    rng = np.random.default_rng(0)
    drawn = [rng.choice(np.flatnonzero(scored.labels == n)) for n in np.unique(scored.labels)]
    return {
        "A random view of each class": _drawn(views, scored, np.array(drawn[: 3 * _DRAWN])),
        "The worst": _drawn(views, scored, worst[:_DRAWN]),
    }


def evaluation(network: ShapeNetwork, data: Path, config: EvaluateConfig) -> Evaluation:
    views, others = _matched(network, data, config)
    scored, classes = score(network, views, np.arange(len(views))), network.classes
    confusion = np.zeros((len(classes),) * 2, np.int64)
    np.add.at(confusion, (scored.labels, scored.probabilities.argmax(axis=1)), 1)
    present, by_view = np.unique(scored.labels), np.zeros((len(classes), views.numbers.max() + 1))
    np.add.at(by_view, (scored.labels, views.numbers), scored.right)
    by_view = 100 * by_view[present] / confusion.sum(axis=1)[present, None] * by_view.shape[1]
    names, swept, metrics = [classes[n] for n in present], _sweeps(network, views), scored.metrics()
    shares = np.tile(confusion.sum(axis=1) / len(views), (len(views), 1))
    baseline = Scored(shares, scored.labels, scored.owners, None).metrics()

    axes = {
        "Gaussian noise on each axis, in % of the object's size": swept["noise"],
        "hidden points (%)": swept["occlusion"],
    }
    pictures = _pictures(views, scored)
    figures = {}
    if is_view_set(data):
        figures["Top-1 by class and view (%)"] = plots.class_by_view(by_view, names)
    else:
        metrics, baseline = (of | {"type_accuracy": of["top1"]} for of in (metrics, baseline))
    figures |= {"ROC": plots.roc_curves(scored, classes), "Noise and occlusion": plots.sweeps(axes)}
    paper = "PointNet" if network.arguments["model"]["name"] == "pointnet" else "Par3DNet"
    summary = f"{len(views)} views of {len(views.objects)} {config.split} objects"
    return Evaluation(
        samples=len(views),
        summary=summary + f"; left out as unknown: {', '.join(others)}" * bool(others),
        metrics=metrics,
        baseline=baseline,
        intervals=intervals(len(views.objects), scored.of_objects()),
        details={
            "objects": len(views.objects),
            "classes": classes,
            "unknown_classes": others,
            "confusion": confusion.tolist(),
            "by_class_and_view": dict(zip(names, by_view.round(2).tolist(), strict=True)),
            "auc_by_class": dict(zip(classes, scored.areas(), strict=True)),
            **swept,
        },
        published=(paper, _PAPER[paper] if is_view_set(data) else {}),
        title=_TITLES.__getitem__,
        note=_NOTE + " Without learning, every view is taken for this split's commonest class.",
        sections=[
            "<h2>Confusion</h2>",
            confusion_table("Views", confusion, classes),
            *(figure_section(*each) for each in (figures | pictures).items()),
        ],
        picture=next(iter(pictures.values())),
    )

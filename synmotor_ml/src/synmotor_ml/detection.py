"""Average precision of oriented 3D boxes."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from .data.motors import Array
from .geometry import Box
from .metrics import Metrics

BOX_KINDS = ("motor", "side_screw", "cover_screw")
THRESHOLDS = (70, 50, 25)  # of the IoU, in per cent
# For each threshold and kind: the scores of the boxes found, which are right, and how many are true
Scene = dict[tuple[int, str], tuple[list[float], list[bool], int]]


def average_precision(scores: Sequence[float], hits: Sequence[bool], true: int) -> float:
    """The area under the precision's upper envelope, over every recall; in per cent."""
    ranked = np.array(hits, bool)[np.argsort(np.negative(scores), kind="stable")]
    precision = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    return float(100 * np.maximum.accumulate(precision[::-1])[::-1][ranked].sum() / true)


def _hits(overlaps: Array, threshold: float) -> Iterator[bool]:
    left = overlaps.copy()
    for row in left:
        yield (hit := bool(row.max() >= threshold))
        left[:, row.argmax()] *= not hit


def matched(found: Sequence[Box], there: Sequence[Box]) -> Scene:
    """A true box goes to the best-scored box that overlaps it enough; any other is a false one."""
    scene: Scene = {}
    for kind in BOX_KINDS:
        ours, true = ([box for box in boxes if box.kind == kind] for boxes in (found, there))
        ours.sort(key=lambda box: -box.score)
        overlaps = np.array([[box.iou(other) for other in true] + [0] for box in ours])
        for percent in THRESHOLDS:
            hits = list(_hits(overlaps, percent / 100))
            scene[percent, kind] = [box.score for box in ours], hits, len(true)
    return scene


def detection_metrics(scenes: Sequence[Scene]) -> Metrics:
    metrics: Metrics = {}
    for percent in THRESHOLDS if scenes else ():
        each_kind: Metrics = {}
        for kind in BOX_KINDS:
            scores, hits, true = zip(*(scene[percent, kind] for scene in scenes), strict=True)
            pooled = [*chain(*scores)], [*chain(*hits)], sum(true)
            each_kind[f"ap3d{percent}_{kind}"] = average_precision(*pooled) if any(true) else None
        known = [ap for ap in each_kind.values() if ap is not None]
        metrics |= {f"map3d{percent}": float(np.mean(known)) if known else None} | each_kind
    return metrics

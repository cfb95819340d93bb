"""Average precision of oriented 3D boxes."""

from collections.abc import Sequence

import numpy as np

from .geometry import Box
from .metrics import Metrics

BOX_KINDS = ("motor", "side_screw", "cover_screw")
THRESHOLDS = (0.7, 0.5, 0.25)
Scene = tuple[Sequence[Box], Sequence[Box]]  # the boxes found, and the true ones


def average_precision(scores: Sequence[float], hits: Sequence[bool], true: int) -> float:
    """The area under the precision's upper envelope, over every recall; in per cent."""
    ranked = np.array(hits, bool)[np.argsort(np.negative(scores), kind="stable")]
    precision = np.cumsum(ranked) / np.arange(1, len(ranked) + 1)
    return float(100 * np.maximum.accumulate(precision[::-1])[::-1][ranked].sum() / true)


def detection_metrics(scenes: Sequence[Scene]) -> Metrics:
    """A true box goes to the best-scored box that overlaps it enough; any other is a false one."""
    metrics: Metrics = {}
    for kind in BOX_KINDS:
        scores, overlaps, true = [], [], 0
        for scene in scenes:
            found, there = ([box for box in boxes if box.kind == kind] for boxes in scene)
            found.sort(key=lambda box: -box.score)
            scores += [box.score for box in found]
            overlaps.append(np.array([[box.iou(other) for other in there] + [0] for box in found]))
            true += len(there)
        for threshold in THRESHOLDS:
            hits = []
            for table in overlaps:
                for row in (table := table.copy()):
                    hits.append(bool(row.max() >= threshold))
                    table[:, row.argmax()] *= not hits[-1]
            key = f"ap3d{threshold * 100:.0f}_{kind}"
            metrics[key] = average_precision(scores, hits, true) if true else None
    for name in (f"ap3d{threshold * 100:.0f}" for threshold in THRESHOLDS):
        known = [ap for kind in BOX_KINDS if (ap := metrics[f"{name}_{kind}"]) is not None]
        metrics[f"m{name}"] = float(np.mean(known)) if known else None
    return metrics

"""Score a network on a data set's images, beside the no-learning baseline and the paper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from ...config import EvaluateConfig
from ...data.motors import Integers
from ...data.sampling import evenly
from ...data.shots import image_splits
from ...errors import InputError
from ...metrics import Metrics, intervals, title_of
from ...picture import sheet
from ...published import published_detector
from ...report import Evaluation, confusion_table, figure_section
from ...schema import CATEGORIES, CLASSES, DRIVES, TYPES
from .base import Detection, PhotoNetwork
from .drawing import drawn, round_box
from .scoring import Confusions, Scored, coco_results, misses

_DRAWN, _SIDE, _RESAMPLES = 3, 420, 200
_NOTE = (
    "The paper (arXiv 2301.05027) scored its authors' own images, not these. Without learning, "
    "every pixel, type and drive is taken for this split's commonest."
)


def _title(key: str) -> str:
    overlap = "50-95" if "50_95" in key else "50"
    if key.startswith("ap"):
        return f"  AP{overlap} {key.partition(overlap[-2:] + '_')[2].replace('_', ' ')} (%)"
    return f"mAP{overlap} (%)" if key.startswith("map") else title_of(key)


def _baseline(confusions: Confusions | None) -> Metrics:
    if confusions is None:
        return {}
    guessed = []
    for counts in vars(confusions).values():
        guessed.append(np.zeros_like(counts))
        guessed[-1][..., counts.sum((0, 2)).argmax()] = counts.sum(2)
    return Confusions(*guessed).metrics(np.arange(len(confusions.types)))


def _tables(confusions: Confusions | None) -> list[str]:
    if confusions is None:
        return []
    return [
        "<h2>Confusion</h2>",
        confusion_table("Type", confusions.types.sum(0), [*map(str, range(TYPES)), "no motor"]),
        confusion_table("Drives of cover screws", confusions.drives.sum(0), [*DRIVES, "missed"]),
        confusion_table("Pixels", confusions.pixels.sum(0), [n.replace("_", " ") for n in CLASSES]),
    ]


def _picture(network: PhotoNetwork, scored: Scored, rows: Sequence[int] | Integers) -> Image.Image:
    columns, classes = [], set[int]()
    for shot in (scored.shots[row] for row in rows):
        sight = network.see(photo := shot.photo())
        labels = None if sight.labels is None else shot.labels()
        true = [
            Detection(kind, box, 1, DRIVES[shot.drive] if kind == "cover_screw" else None)
            for kind in CATEGORIES
            for box in shot.boxes(kind)
        ]
        window = round_box(next(iter(shot.boxes("motor")), None), photo, _SIDE)
        sure = network.sure_of(sight)
        said = {None: "", -1: ": no motor"}.get(sight.motor_type, f": type {sight.motor_type}")
        name = f"{shot.folder.name}: true, type {shot.motor_type}"
        predicted = f"predicted{said}", drawn(photo, window, sure, sight.labels)
        columns.append([predicted, (name, drawn(photo, window, true, labels, scores=False))])
        if labels is not None and sight.labels is not None:
            classes |= {*np.unique(labels).tolist(), *np.unique(sight.labels).tolist()}
    return sheet(list(zip(*columns, strict=True)), sorted(classes - {0}))


def evaluation(network: PhotoNetwork, data: Path, config: EvaluateConfig) -> Evaluation:
    if config.split == "all":
        raise InputError("split=all is for a set of views; choose test, val or train")
    motors = image_splits(data, [config.split])[config.split]
    motors = motors.take(evenly(len(motors), config.most))
    with tqdm(total=len(motors), desc=config.split, unit="image", disable=None) as bar:
        scored = Scored(network, motors, bar.update)
    ranked = np.argsort(
        [misses(scored.metrics(row)) for row in np.c_[: len(motors)]], kind="stable"
    )
    pictures = {
        title: _picture(network, scored, rows)
        for title, rows in (
            ("The first of each type", np.unique(motors.types, return_index=True)[1]),
            ("The best", ranked[:_DRAWN]),
            ("The worst", ranked[::-1][:_DRAWN]),
        )
    }
    found = zip(motors.ids, scored.sights, strict=True)
    return Evaluation(
        samples=len(motors),
        summary=f"{len(motors)} {config.split} images",
        metrics=scored.metrics(),
        baseline=_baseline(scored.confusions),
        intervals=intervals(len(motors), scored.metrics, _RESAMPLES),
        files={"detections": [r for id, s in found for r in coco_results(int(id), s.detections)]},
        published=published_detector(network.arguments["model"]),
        title=_title,
        note=_NOTE,
        sections=[
            *_tables(scored.confusions),
            *(figure_section(*each) for each in pictures.items()),
        ],
        picture=next(iter(pictures.values())),
    )

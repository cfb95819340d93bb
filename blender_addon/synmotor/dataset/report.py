"""One offline HTML page about a data set."""

import base64
import html
import io
import json
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from ..errors import SynMotorError
from ..motor import CLASSES, COLUMNS
from ..motor.model import CLASS_COLOURS
from ..sensors import Records
from .files import replacing
from .images import BOXES, DEPTH, NORMALS, SEGMENTATION, read_image
from .stored import DataSet, open_data_set
from .tables import sample_id

_MARK = b"<!-- SynMotor report -->"
_GALLERY, _TURNABLE, _COUNTED = 20, 5, 1000  # samples
_TURNABLE_POINTS = 60_000
_THUMBNAIL_PX = 300
_PICTURES, _PICTURED, _PICTURE_PX = ("boxes", "classes", "depth", "normals"), 12, 400
_BINS = 20
_WHOLE = ("type", "cover_screws")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _thumbnail(points: Records) -> str:
    """As the sensor saw it, in the classes' colours, darker with depth."""
    from PIL import Image

    xyz = points["xyz"][order := np.argsort(-points["xyz"][:, 2])]
    place = np.arctan2(xyz[:, :2], xyz[:, 2:])
    low, high = np.percentile(place, (0, 100), axis=0)
    # No finer than the points are dense, or the surfaces would have holes.
    size = int(np.clip(np.sqrt(len(points)) * 1.3, 16, _THUMBNAIL_PX))
    x, y = (
        (((place - (low + high) / 2) / max(*(high - low), 1e-9) + 0.5) * (size - 1))
        .round()
        .astype(int)
        .T
    )
    light = np.interp(xyz[:, 2], np.percentile(xyz[:, 2], (1, 99)), (1, 0.55))[:, None]
    image = np.full((size, size, 3), 255, np.uint8)
    image[y, x] = np.array(CLASS_COLOURS)[points["label"][order]] * light
    Image.fromarray(image).save(png := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{_base64(png.getvalue())}"


def picture_views(data: DataSet, index: int) -> list[Any]:
    """A sample's boxes, classes, depth and normals, to look at."""
    from PIL import Image

    boxes, labels, depth, normals = (
        read_image(data.file(index, name)) for name in (BOXES, SEGMENTATION, DEPTH, NORMALS)
    )
    shades = np.interp(depth, np.percentile(depth[depth > 0], (0, 100)), (255, 30)) * (depth > 0)
    classes = np.array(CLASS_COLOURS).take(labels, axis=0, mode="clip")
    return [Image.fromarray(each.astype(np.uint8)) for each in (boxes, classes, shades, normals)]


def _picture_rows(data: DataSet, title_of: Callable[[int], str]) -> str:
    rows, pictured = [], (index for index in range(len(data)) if data.file(index, BOXES).exists())
    for index in islice(pictured, _PICTURED):
        tags = []
        for name, picture in zip(_PICTURES, picture_views(data, index), strict=True):
            picture.thumbnail((_PICTURE_PX * (2 if name == "boxes" else 1),) * 2)
            picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
            source = f"data:image/jpeg;base64,{_base64(jpeg.getvalue())}"
            tags.append(f'<img alt="{name} of {sample_id(index)}" src="{source}">')
        rows.append(f"<figure>{''.join(tags)}<figcaption>{title_of(index)}</figcaption></figure>")
    return "".join(rows)


def _turnable(points: Records) -> dict[str, str]:
    points = np.random.default_rng(0).permutation(points)[:_TURNABLE_POINTS]
    xyz = points["xyz"] - np.median(points["xyz"][points["label"] > 0], axis=0)
    xyz = np.clip(xyz / max(np.percentile(np.abs(xyz), 99.9), 1e-9), -1, 1) * 32767
    return {
        "xyz": _base64(xyz.astype("<i2").tobytes()),
        "labels": _base64(points["label"].tobytes()),
    }


def _histogram(title: str, values: np.ndarray, whole: bool = False) -> str:
    low, high = values.min(), values.max()
    bins = int(high - low) + 1 if whole or low == high else _BINS
    counts, edges = np.histogram(values, bins, (low - 0.5, high + 0.5) if whole else None)
    bars = "".join(
        f'<i style="height:{count / counts.max():.0%}" title="{count} from {a:.3g} to {b:.3g}"></i>'
        for count, a, b in zip(counts, edges, edges[1:], strict=False)
    )
    ends = f"<span>{low:.3g}</span><span>{len(values)} values</span><span>{high:.3g}</span>"
    return (
        f'<figure class="histogram"><b>{title}</b><div>{bars}</div><small>{ends}</small></figure>'
    )


def _histograms(table: np.ndarray) -> str:
    columns = zip(_WHOLE + COLUMNS, table.T, strict=True)
    valid = ((name, column[~np.isnan(column)]) for name, column in columns)
    return "".join(_histogram(name, of, name in _WHOLE) for name, of in valid if len(of))


def _class_rows(counts: np.ndarray) -> str:
    return "".join(
        f"<tr><th>{name}</th><td>{count:,}</td><td>{count / counts.sum():.2%}</td>"
        f'<td><i style="width:{count / counts.max():.2%};background:rgb{colour}"></i></td></tr>'
        for name, colour, count in zip(CLASSES, CLASS_COLOURS, counts.tolist(), strict=True)
        if count
    )


def _page(data: DataSet) -> str:
    table, splits = np.empty((len(data), len(_WHOLE + COLUMNS))), []
    for row, (_, motor, split) in zip(table, data.listed(), strict=True):
        row[:] = motor.type, motor.cover_screws, *(motor.values.get(c, np.nan) for c in COLUMNS)
        splits.append(split)

    def title_of(index: int) -> str:
        motor_type, screws = table[index, :2].astype(int)
        return f"{sample_id(index)}: type {motor_type}, {screws} screws, {splits[index]}"

    output = "crops" if data.cloud_path(0, "crops").exists() else "scenes"
    there = (index for index in range(len(data)) if data.cloud_path(index, output).exists())
    scanned = list(islice(there, _COUNTED))
    counts, gallery, clouds = np.zeros(len(CLASSES), np.int64), [], {}
    for place, index in enumerate(scanned):
        points, title = data.cloud(index, output), title_of(index)
        if points["label"].max(initial=0) not in range(1, len(CLASSES)):
            raise SynMotorError(
                f"{data.cloud_path(index, output)} is damaged; see `synmotor check`"
            )
        counts += np.bincount(points["label"], minlength=len(CLASSES))
        if place < _GALLERY:
            picture = f'<img alt="{title}" src="{_thumbnail(points)}">'
            gallery.append(f"<figure>{picture}<figcaption>{title}</figcaption></figure>")
        if place < _TURNABLE:
            clouds[title] = _turnable(points)
    in_splits = ", ".join(f"{count} {split}" for split, count in Counter(splits).items())
    template = Template(Path(__file__).with_name("report.html").read_text("utf-8"))
    return template.substitute(
        name=html.escape(data.path.resolve().name),
        summary=html.escape(f"{len(data)} samples ({in_splits}), seed {data.manifest.get('seed')}"),
        pictures=(pictures := _picture_rows(data, title_of)),
        images="" if pictures else "hidden",
        scans="" if scanned else "hidden",
        counted=f"{len(scanned)} {output}",
        gallery="".join(gallery),
        classes=_class_rows(counts),
        histograms=_histograms(table),
        settings=html.escape(
            "\n".join(f"{name}: {json.dumps(value)}" for name, value in _flat(data))
        ),
        clouds=json.dumps(clouds),
        colours=json.dumps(CLASS_COLOURS),
    )


def _flat(data: DataSet) -> list[tuple[str, object]]:
    tables = data.settings.to_dict().items()
    return [(f"{t}.{key}", v) for t, values in tables for key, v in values.items() if v is not None]


def write_report(source: Path | str, page: Path | str | None = None) -> Path:
    """To `report.html` in the set, by default. It replaces no file but an earlier report."""
    data = open_data_set(source)
    path = Path(page) if page else data.path / "report.html"
    if path.exists():
        with path.open("rb") as file:
            if _MARK not in file.read(100):
                raise SynMotorError(f"{path} exists already and is no report; choose another name")
    text = _page(data)
    with replacing(path) as partial:
        partial.write_bytes(text.encode(errors="replace"))
    return path

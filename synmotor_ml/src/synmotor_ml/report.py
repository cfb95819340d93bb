"""A run's figures: as a table for the terminal, and as one offline HTML page."""

import base64
import html
import io
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from PIL import Image

from .data.motors import Integers
from .metrics import Metrics

_TITLES = {
    "type_accuracy": "Type accuracy (%)",
    "screw_count_accuracy": "Screw count accuracy (%)",
    "sre": "SRE (%)",
    "gle_xyz": "GLE xyz (cm)",
    "gle_xz": "GLE xz (cm)",
    "sle_xyz": "SLE xyz (cm)",
    "sle_xz": "SLE xz (cm)",
    "mre": "MRE (deg)",
    "miou": "mIoU (%)",
    "screw_iou": "Screw IoU (%)",
}


def _title(key: str) -> str:
    first, _, of = key.partition("_")
    if key in _TITLES or first == "iou":
        return _TITLES.get(key) or f"  IoU {of.replace('_', ' ')} (%)"
    overlap = int(first[-2:]) / 100
    return f"  AP {of.replace('_', ' ')} at {overlap:g} (%)" if of else f"3D mAP at {overlap:g} (%)"


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def text_table(name: str, ours: Metrics, baseline: Metrics) -> str:
    rows = [("", name, "no learning")]
    rows += [
        (_title(k), _figure(v), _figure(baseline.get(k))) for k, v in ours.items() if v is not None
    ]
    return "\n".join(f"{title:30}{a:>13}{b:>13}" for title, a, b in rows)


def _row(*cells: object, tag: str = "td") -> str:
    first, *rest = (html.escape(str(cell)) for cell in cells)
    return f"<tr><th>{first}</th>{''.join(f'<{tag}>{cell}</{tag}>' for cell in rest)}</tr>"


def confusion_table(title: str, counts: Integers, names: Sequence[str]) -> str:
    """Shaded by each row's shares."""
    used = np.flatnonzero(counts.sum(0) + counts.sum(1))
    rows = [_row("true \\ predicted", *(names[each] for each in used), tag="th")]
    for true in used:
        shade = 0.6 / max(counts[true].sum(), 1)
        cells = (
            f'<td style="background:rgb(74 116 184 / {shade * count:.2f})">{count:,}</td>'
            for count in counts[true, used]
        )
        rows.append(f"<tr><th>{html.escape(names[true])}</th>{''.join(cells)}</tr>")
    return f"<h3>{html.escape(title)}</h3><table>{''.join(rows)}</table>"


def _picture(title: str, picture: Image.Image) -> str:
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=88)
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return f'<h2>{title}</h2><img alt="{title}" src="{source}">'


def report_page(
    name: str,
    ours: Metrics,
    result: dict[str, Any],
    published: tuple[str, Metrics],
    confusions: Sequence[str],
    pictures: dict[str, Image.Image],
    settings: str,
) -> str:
    """`result` is what metrics.json holds."""
    rows = [_row("", "Ours", "95% interval", "No learning", f"The paper: {published[0]}", tag="th")]
    for key, value in ours.items():
        if value is not None:
            interval = " to ".join(map(_figure, result["intervals"].get(key, [None])))
            others = (_figure(each.get(key)) for each in (result["baseline"], published[1]))
            rows.append(_row(_title(key), _figure(value), interval, *others))
    return Template((files(__package__) / "report.html").read_text("utf-8")).substitute(
        name=html.escape(name),
        summary=f"{result['samples']} {result['split']} scans",
        figures="".join(rows),
        confusions="".join(confusions),
        pictures="".join(_picture(*each) for each in pictures.items()),
        settings=html.escape(settings),
    )

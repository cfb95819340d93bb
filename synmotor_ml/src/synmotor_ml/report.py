"""A run's figures: as a table for the terminal, and as one offline HTML page."""

import base64
import html
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from PIL import Image

from .data.motors import Integers
from .metrics import Metrics


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """All that metrics.json and the report say."""

    samples: int
    summary: str
    metrics: Metrics
    baseline: Metrics  # without learning
    intervals: dict[str, list[float]]
    details: dict[str, Any] = field(default_factory=dict)  # for metrics.json
    files: dict[str, Any] = field(default_factory=dict)  # further JSON files, by name
    published: tuple[str, Metrics]  # and the name of its experiment
    title: Callable[[str], str]  # of a metric
    note: str
    sections: Sequence[str]  # of HTML
    picture: Image.Image


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def text_table(name: str, scored: Evaluation) -> str:
    rows = [("", name, "no learning")]
    rows += [
        (scored.title(key), _figure(value), _figure(scored.baseline.get(key)))
        for key, value in scored.metrics.items()
        if value is not None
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


def figure_section(title: str, picture: Image.Image) -> str:
    picture.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=88)
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"
    return f'<h2>{title}</h2><img alt="{title}" src="{source}">'


def report_page(name: str, scored: Evaluation, settings: str) -> str:
    experiment, published = scored.published
    rows = [_row("", "Ours", "95% interval", "No learning", f"The paper: {experiment}", tag="th")]
    for key, value in scored.metrics.items():
        if value is not None:
            interval = " to ".join(map(_figure, scored.intervals.get(key, [None])))
            others = (_figure(each.get(key)) for each in (scored.baseline, published))
            rows.append(_row(scored.title(key), _figure(value), interval, *others))
    return Template((files(__package__) / "report.html").read_text("utf-8")).substitute(
        name=html.escape(name),
        summary=html.escape(scored.summary),
        figures="".join(rows),
        note=html.escape(scored.note),
        sections="\n".join(scored.sections),
        settings=html.escape(settings),
    )

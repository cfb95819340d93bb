"""Lay parameters out in a panel."""

import textwrap
from typing import Any

from ..motor import MotorSpec
from ..params import Params
from .operator_base import sentence
from .properties import label_of, shown_params

_PIXELS_A_LETTER = 6.5


def _has_effect(owner: Any, name: str) -> bool:
    types = MotorSpec.declared()[name].types
    slots = [int(word) for word in name.split("_") if word.isdigit()]
    return (types is None or int(owner.type) in types) and max(
        slots, default=0
    ) <= owner.cover_screws


def draw_spec(layout: Any, owner: Any, group: str) -> None:
    """The parameters of one group that matter for this type and number of screws."""
    column = layout.column(align=True)
    for name, declared in MotorSpec.declared().items():
        if declared.group == group and _has_effect(owner, name):
            _draw(column, owner, MotorSpec, name)


def draw_all(layout: Any, owner: Any, params: type[Params], of_type: Any = None) -> None:
    """With `of_type`, only those that matter for it."""
    column = layout.column(align=True)
    for name, declared in shown_params(params).items():
        if of_type is None or of_type in (declared.types or [of_type]):
            _draw(column, owner, params, name)


def _draw(column: Any, owner: Any, params: type[Params], name: str) -> None:
    declared = params.declared()[name]
    if declared.kind == "choice":
        row = column.split(factor=0.4, align=True)
        row.label(text=declared.label)
        row.prop(owner, name, text="")
    elif declared.kind == "subset" and max(map(len, declared.choices.values())) > 10:
        column.label(text=declared.label)
        column.prop(owner, name)
    elif declared.kind in ("span", "subset"):
        column.label(text=label_of(declared))
        column.row(align=True).prop(
            owner, name, **({"text": ""} if declared.kind == "span" else {})
        )
    else:
        column.prop(
            owner,
            name,
            slider=declared.kind == "number" and declared.high <= 360 and declared.unit != "m",
        )


def draw_message(layout: Any, context: Any, message: str, alert: bool) -> None:
    """Labels do not wrap by themselves."""
    box = layout.box().column(align=True)
    box.alert = alert
    pixels = context.region.width / context.preferences.system.ui_scale - 60
    for line in textwrap.wrap(sentence(message), max(int(pixels / _PIXELS_A_LETTER), 10)):
        box.label(text=line)

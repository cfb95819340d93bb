"""Blender properties made from parameter declarations, and values moved between the two."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy import props

from ..errors import SynMotorError
from ..params import Param, Params

_UNITS = {"deg": "°"}
_writing = False


def label_of(declared: Param) -> str:
    unit = _UNITS.get(declared.unit, declared.unit)
    return f"{declared.label} ({unit})" if unit else declared.label


def shown_params(group: type[Params]) -> dict[str, Param]:
    """A property always has a value, so parameters that may be left out have none."""
    return {name: each for name, each in group.declared().items() if each.default is not None}


def path_of(text: str, what: str) -> Path:
    """A path as Blender writes it, in which // stands for the .blend file's folder."""
    if not text:
        raise SynMotorError(f"choose {what} first")
    if text.startswith("//") and not bpy.data.filepath:
        raise SynMotorError(f"{text} is relative to the .blend file, which is not saved yet")
    return Path(bpy.path.abspath(text)).expanduser()


def _as_text(numbers: Sequence[float]) -> str:
    return ", ".join(f"{number:.10g}" for number in numbers)


def _as_typed(number: float) -> float:
    """Single precision turns 0.3 into 0.30000001."""
    return float(str(np.float32(number)))


def blender_property(declared: Param, **options: Any) -> Any:
    options |= {"name": label_of(declared), "description": declared.help}
    options.setdefault("options", set())  # without ANIMATABLE: a key frame would not rebuild
    default = declared.default
    if declared.choices:
        items = [(str(choice), label, "") for choice, label in declared.choices.items()]
        if declared.kind == "subset":
            options["options"] = options["options"] | {"ENUM_FLAG"}
            return props.EnumProperty(items=items, default=set(map(str, default)), **options)
        return props.EnumProperty(items=items, default=str(default), **options)
    if declared.kind == "path":
        return props.StringProperty(default=default, subtype="FILE_PATH", **options)
    if declared.kind == "numbers":
        return props.StringProperty(default=_as_text(default), **options)
    if declared.kind == "flag":
        return props.BoolProperty(default=default, **options)
    options |= {"default": default, "min": declared.low, "max": declared.high}
    if declared.kind == "whole":
        return props.IntProperty(**options)
    options["step"] = 100 if declared.unit == "deg" else 0.1 if declared.unit == "m" else 5
    options["precision"] = 5 if declared.unit == "m" else 2
    if declared.kind == "span":
        return props.FloatVectorProperty(size=2, **options)
    return props.FloatProperty(**options)


def properties_of(
    group: type[Params], defaults: Params | None = None, **options: Any
) -> dict[str, Any]:
    """The annotations of a class that has one property for each parameter."""
    return {
        name: blender_property(
            replace(each, default=getattr(defaults, name, each.default)), **options
        )
        for name, each in shown_params(group).items()
    }


def read(owner: Any, group: type[Params]) -> dict[str, Any]:
    """The values of `group`'s parameters and sections, for its `from_dict`."""
    values: dict[str, Any] = {}
    for name, declared in shown_params(group).items():
        value = getattr(owner, name)
        match declared.kind:
            case "number":
                value = _as_typed(value)
            case "span":
                value = [_as_typed(end) for end in value]
            case "subset":
                value = list(value)
            case "numbers":
                value = declared.from_text(value)
            case "path" if value:
                value = path_of(value, "a file")
        values[name] = value
    return values | {name: read(getattr(owner, name), s) for name, s in group.sections().items()}


def write(owner: Any, group: type[Params], values: Mapping[str, Any]) -> None:
    """Update callbacks stay quiet: the states half-way need not be motors."""
    declared, sections = shown_params(group), group.sections()
    with quietly():
        for name, value in values.items():
            if name in sections:
                write(getattr(owner, name), sections[name], value)
            elif name not in declared:
                continue
            elif declared[name].kind == "numbers":
                setattr(owner, name, _as_text(value))
            elif declared[name].kind == "subset":
                setattr(owner, name, set(map(str, value)))
            else:
                setattr(owner, name, str(value) if declared[name].choices else value)


@contextmanager
def quietly() -> Iterator[None]:
    global _writing
    before, _writing = _writing, True
    try:
        yield
    finally:
        _writing = before


def is_quiet() -> bool:
    return _writing

"""Blender properties made from parameter declarations, and values moved between the two."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bpy import props

from ..params import Param, Params

_UNITS = {"deg": "°"}
_writing = False


def label_of(declared: Param) -> str:
    unit = _UNITS.get(declared.unit, declared.unit)
    return f"{declared.label} ({unit})" if unit else declared.label


def _property(declared: Param, **options: Any) -> Any:
    options |= {"name": label_of(declared), "description": declared.help}
    options.setdefault("options", set())  # without ANIMATABLE: a key frame would not rebuild
    default = declared.default
    if declared.choices:
        items = [(str(choice), label, "") for choice, label in declared.choices.items()]
        if declared.kind == "subset":
            options["options"] = options["options"] | {"ENUM_FLAG"}
            return props.EnumProperty(items=items, default=set(map(str, default)), **options)
        return props.EnumProperty(items=items, default=str(default), **options)
    if declared.kind == "flag":
        return props.BoolProperty(default=default, **options)
    options |= {"default": default, "min": declared.low, "max": declared.high}
    if declared.kind == "whole":
        return props.IntProperty(**options)
    options["step"] = 100 if declared.unit == "deg" else 5
    if declared.kind == "span":
        return props.FloatVectorProperty(size=2, **options)
    return props.FloatProperty(**options)


def properties_of(group: type[Params], **options: Any) -> dict[str, Any]:
    """The annotations of a class that has one property for each parameter."""
    return {name: _property(declared, **options) for name, declared in group.declared().items()}


def read(owner: Any, group: type[Params]) -> dict[str, Any]:
    """The values of `group`'s parameters and sections, for its `from_dict`."""
    values: dict[str, Any] = {}
    declared = group.declared()
    for name in declared:
        value = getattr(owner, name)
        # Single precision turns 0.3 into 0.30000001.
        if declared[name].kind == "number":
            value = round(value, 4)
        elif declared[name].kind == "span":
            value = [round(end, 4) for end in value]
        elif declared[name].kind == "subset":
            value = list(value)
        values[name] = value
    return values | {name: read(getattr(owner, name), s) for name, s in group.sections().items()}


def write(owner: Any, group: type[Params], values: Mapping[str, Any]) -> None:
    """Update callbacks stay quiet: the states half-way need not be motors."""
    declared, sections = group.declared(), group.sections()
    with quietly():
        for name, value in values.items():
            if name in sections:
                write(getattr(owner, name), sections[name], value)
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

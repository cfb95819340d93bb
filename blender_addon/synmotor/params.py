"""Declare a parameter once; checks, settings files, panels and the reference all read it."""

import contextlib
import dataclasses
import difflib
import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from .errors import SynMotorError

Kind = Literal["number", "whole", "flag", "choice", "span", "subset", "numbers", "path", "text"]
Span = tuple[float, float]
UNITS_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}
MAX_SEED = 2**31 - 1  # what a Blender integer property holds


@dataclass(frozen=True)
class Param:
    """A span is a (low, high) pair to draw from; a subset is one or more of the choices.

    A parameter whose default is None may be left out.
    """

    kind: Kind
    default: Any
    label: str
    help: str
    low: float = 0
    high: float = 1
    unit: str = ""
    choices: Mapping[Any, str] = field(default_factory=dict)
    group: str = ""
    types: tuple[Any, ...] | None = None  # of motor or sensor that it matters for; None is all
    lengths: range = range(1025)  # how many numbers a list may have

    def allowed(self) -> str:
        limits = f"from {self.low:.10g} to {self.high:.10g} {self.unit}".rstrip()
        choices = ", ".join(map(str, self.choices))
        count = f"{'' if len(self.lengths) <= 2 else 'up to '}{self.lengths[-1]}"
        return {
            "number": f"a number {limits}",
            "whole": f"a whole number {limits}",
            "flag": "true or false",
            "choice": f"one of {choices}",
            "span": f"a number or [low, high], {limits}",
            "subset": f"a list of one or more of {choices}",
            "numbers": f"a list of {count} numbers {limits}",
            "path": "a file's path",
            "text": "a text",
        }[self.kind]

    def clean(self, name: str, value: Any) -> Any:
        """Return `value` in its one canonical form, or say what is wrong with it."""
        try:
            return None if value is None and self.default is None else self._convert(value)
        except ValueError:
            raise SynMotorError(f"{name} must be {self.allowed()}, not {value!r}") from None

    def from_text(self, text: str) -> Any:
        """As typed, with commas in a list. What is no number stays text, for `clean` to name."""

        def number(word: str) -> Any:
            with contextlib.suppress(ValueError):
                return int(word) if word.lstrip("-").isdigit() else float(word)
            return word

        words = text.replace(",", " ").split()
        if self.kind in ("span", "numbers"):
            return [number(word) for word in words]
        return (
            words
            if self.kind == "subset"
            else number(text)
            if self.kind in ("number", "whole")
            else text
        )

    def _convert(self, value: Any) -> Any:
        items = tuple(value) if isinstance(value, list | tuple) else (value,)
        match self.kind:
            case "number":
                return self._number(value)
            case "whole" if self._number(value).is_integer():
                return int(value)
            case "flag" if isinstance(value, bool):
                return value
            case "choice":
                return self._choice(value)
            case "span" if len(items) in (1, 2):
                low, high = self._number(items[0]), self._number(items[-1])
                if low <= high:
                    return low, high
            case "subset" if items:
                chosen = {self._choice(item) for item in items}
                return tuple(choice for choice in self.choices if choice in chosen)
            case "numbers" if len(items) in self.lengths:
                return tuple(map(self._number, items))
            case "path" | "text" if isinstance(value, str | os.PathLike):
                return os.fspath(value)
        raise ValueError

    def _number(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise ValueError
        if not (self.low <= value and value <= self.high):  # type: ignore[operator]
            raise ValueError
        return float(value)

    def _choice(self, value: Any) -> Any:
        for choice in self.choices:
            if str(choice) == str(value).strip().lower():
                return choice
        raise ValueError


def param(kind: Kind, default: Any, label: str, help: str, *limits: Any, **more: Any) -> Any:
    """A dataclass field; `limits` are low, high and unit."""
    declared = Param(kind, default, label, help, *limits, **more)
    return field(default=default, metadata={"param": declared})


def unit_param(help: str) -> Any:
    return param("choice", "m", "Unit", help, choices={unit: unit for unit in UNITS_PER_METRE})


def section(cls: "type[Params]") -> Any:
    """A dataclass field that is a table of its own in a settings file."""
    return field(default_factory=cls, metadata={"section": cls})


@dataclass(frozen=True, kw_only=True)
class Params:
    """Base of every group of parameters: an instance is always valid."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            object.__setattr__(self, name, declared.clean(name, getattr(self, name)))

    @classmethod
    def declared(cls) -> dict[str, Param]:
        return cls._fields_with("param")

    @classmethod
    def sections(cls) -> "dict[str, type[Params]]":
        return cls._fields_with("section")

    @classmethod
    def _fields_with(cls, key: str) -> dict[str, Any]:
        return {f.name: f.metadata[key] for f in dataclasses.fields(cls) if key in f.metadata}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """Keys may be in any letter case; those left out keep their defaults."""
        sections = cls.sections()
        known = [*cls.declared(), *sections]
        arguments: dict[str, Any] = {}
        for written, value in values.items():
            key = written.lower()
            if key not in known:
                close = difflib.get_close_matches(key, known, n=1)
                hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(known)}"
                raise SynMotorError(f"unknown key {written!r} ({hint})")
            if key in arguments:
                raise SynMotorError(f"{key} is given twice")
            if key in sections:
                if not isinstance(value, Mapping):
                    raise SynMotorError(f"{key} must be a table, [{key}], not {value!r}")
                try:
                    value = sections[key].from_dict(value)
                except SynMotorError as error:
                    raise SynMotorError(f"[{key}] {error}") from None
            arguments[key] = value
        return cls(**arguments)

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def differences(self, other: Self) -> list[tuple[str, Any, Any]]:
        """(dotted name, our value, their value) wherever the two disagree."""
        pairs = [(name, getattr(self, name), getattr(other, name)) for name in self.declared()]
        found = [pair for pair in pairs if pair[1] != pair[2]]
        for table in self.sections():
            inner = getattr(self, table).differences(getattr(other, table))
            found += [(f"{table}.{name}", ours, theirs) for name, ours, theirs in inner]
        return found

"""Reading users' text, and writing ours so that it is the same on every system."""

import hashlib
import json
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np

from ..errors import SynMotorError

MAX_TEXT_BYTES = 50_000_000


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_TEXT_BYTES + 1)
    if len(data) > MAX_TEXT_BYTES:
        raise SynMotorError(f"{path} is larger than {MAX_TEXT_BYTES // 10**6} MB, the limit")
    text = charset_normalizer.from_bytes(data).best()
    if text is None:
        raise SynMotorError(f"{path} is not a text file; save it as plain text or CSV")
    return str(text)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SynMotorError(f"{path}: {error}") from None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_existing(paths: Iterable[Path], remedy: str) -> None:
    for path in paths:
        if path.exists() or path.is_symlink():
            raise SynMotorError(f"{path} exists already; {remedy}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which then takes the place of `path`, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".synmotor-partial-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def text_rows(template: bytes, rows: np.ndarray) -> bytes:
    return (template * len(rows)) % tuple(rows.ravel().tolist())


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=1) + "\n").encode()


def read_json(path: Path, remedy: str) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except ValueError as error:
        raise SynMotorError(f"{path} is cut off or damaged ({error}); {remedy}") from None
    if not isinstance(value, dict):
        raise SynMotorError(f"{path} is not one of SynMotor's files; {remedy}")
    return value

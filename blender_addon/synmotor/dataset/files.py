"""Reading users' text, and writing ours so that it is the same on every system."""

import json
from pathlib import Path
from typing import Any

import charset_normalizer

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

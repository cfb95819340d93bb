"""The one exception that the commands show as a plain line."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(Exception):
    """Something the user can put right; the message names the cause."""


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Names the file in the errors of code that has only its content."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

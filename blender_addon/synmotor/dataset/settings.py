"""Everything besides the seed that decides what a data set holds."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from ..errors import SynMotorError
from ..motor import Population
from ..params import section
from ..scene import Staging
from ..sensors import NoiseRanges
from .files import read_text


@dataclass(frozen=True, kw_only=True)
class Settings(Staging, Population):
    """The defaults are the benchmark."""

    noise: NoiseRanges = section(NoiseRanges)


def read_settings(path: Path | str) -> Settings:
    """Read a TOML file with a table for each section."""
    text = read_text(Path(path))
    try:
        return Settings.from_dict(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, SynMotorError) as error:
        raise SynMotorError(f"{path}: {error}") from None

"""Random streams that depend on nothing but their name and key."""

import zlib

import numpy as np


def stream(purpose: str, *key: int) -> np.random.Generator:
    """One stream a purpose, so that a new draw in one place leaves all others as they were."""
    return np.random.default_rng([zlib.crc32(purpose.encode()), *key])

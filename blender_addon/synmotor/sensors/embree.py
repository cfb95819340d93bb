"""Import embreex so that it calls its own Embree, also inside a Blender that has another."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def _own_libraries_first() -> Iterator[None]:
    """Linux otherwise gives a module the executable's functions of the same name."""
    if sys.platform != "linux":
        yield
        return
    flags = sys.getdlopenflags()
    sys.setdlopenflags(flags | os.RTLD_DEEPBIND)
    try:
        yield
    finally:
        sys.setdlopenflags(flags)


with _own_libraries_first():
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

__all__ = ["EmbreeScene", "TriangleMesh"]

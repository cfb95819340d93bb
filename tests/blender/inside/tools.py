import csv
from contextlib import contextmanager

import addon_utils
import bpy
import numpy as np


def addon_name():
    return next(m.__name__ for m in addon_utils.modules() if m.__name__.endswith("synmotor"))


def generate(**values):
    assert bpy.ops.synmotor.generate_motor(**values) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def parts(root):
    return {o["synmotor_part"]: o for o in (root, *root.children) if "synmotor_part" in o}


def corners(*objects):
    """The lowest and highest corner, in the world."""
    bpy.context.view_layer.update()
    points = np.array([o.matrix_world @ v.co for o in objects for v in o.data.vertices])
    return np.array([points.min(0), points.max(0)])


def pot_length(root):
    return float(np.ptp(corners(parts(root)["pole_pot"])[:, 2]))


def close(a, b, tolerance=1e-5):
    assert np.abs(np.subtract(a, b)).max() <= tolerance, (a, b)


def data_counts():
    kinds = "objects meshes materials images collections scenes node_groups worlds"
    return {kind: len(getattr(bpy.data, kind)) for kind in kinds.split()}


def first_row(path):
    return next(csv.DictReader(path.read_text().splitlines()))


@contextmanager
def refused(words):
    try:
        yield
    except RuntimeError as error:
        assert words in str(error) and "Traceback" not in str(error), error
    else:
        raise AssertionError(f"not refused: {words}")

"""Motors in your own BlenderProc scene. Run it as `python examples/blenderproc_motors.py OUT`."""

import sys
import tempfile

import bpy  # noqa: F401  (it brings mathutils)
import numpy as np

from synmotor.blender.blenderproc import add_motor, start
from synmotor.motor import sample_spec

with tempfile.TemporaryDirectory() as scratch:
    bproc = start(scratch)  # in place of `import blenderproc as bproc` and `bproc.init()`

    bproc.object.create_primitive("PLANE", location=(0, 0, -0.03))
    for number in range(3):
        lying = bproc.math.build_transformation_mat((0.13 * number - 0.13, -0.1, 0), (-1.57, 0, 0))
        for part in add_motor(sample_spec(seed=0, index=number)):
            part.set_local2world_mat(lying)

    lamp = bproc.types.Light("AREA")
    lamp.set_location((0.3, -0.3, 1))
    bproc.camera.set_resolution(400, 300)
    bproc.camera.add_camera_pose(bproc.math.build_transformation_mat((0, 0, 0.65), np.eye(3)))

    bproc.renderer.set_max_amount_of_samples(8)
    bproc.renderer.enable_segmentation_output(
        ["category_id", "instance", "name"], default_values={"category_id": 0}
    )
    bproc.writer.write_hdf5(sys.argv[1], bproc.renderer.render())

"""In any Blender: a scene of one mesh file, with a camera that looks at its middle."""

import sys
from collections.abc import Sequence
from pathlib import Path

import bpy
from mathutils import Vector


def show(mesh: Path, eye: Sequence[float]) -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    if mesh.suffix == ".obj":
        bpy.ops.wm.obj_import(filepath=str(mesh.absolute()), forward_axis="Y", up_axis="Z")
    else:
        read = bpy.ops.wm.ply_import if bpy.app.version >= (4, 0) else bpy.ops.import_mesh.ply
        read(filepath=str(mesh.absolute()))
    corners = [Vector(corner) for each in bpy.data.objects for corner in each.bound_box]
    middle = Vector([(min(axis) + max(axis)) / 2 for axis in zip(*corners, strict=True)])
    bpy.ops.object.camera_add(location=eye)
    bpy.context.scene.camera = camera = bpy.context.object
    camera.rotation_euler = (middle - camera.location).to_track_quat("-Z", "Y").to_euler()


if __name__ == "__main__":
    source, blend, *position = sys.argv[sys.argv.index("--") + 1 :]
    show(Path(source), [*map(float, position)])
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(blend).absolute()))

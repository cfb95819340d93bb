"""Scanning the open scene. Each check starts in an empty file."""

import json
import math

import bpy
import numpy as np
from mathutils import Vector
from tools import close, generate, refused


def add_camera(location=(0, -6, 0)):
    """Looking along +y."""
    bpy.ops.object.camera_add(location=location, rotation=(math.pi / 2, 0, 0))
    bpy.context.scene.camera = bpy.context.object
    return bpy.context.object


def scanned(folder, sensor="tof", **options):
    """[points, 5] in the world, clean, and the legend."""
    chosen = bpy.context.scene.synmotor.scan
    chosen.sensor_name, chosen.file = sensor, str(folder / "cloud.npy")
    for name, value in ({"clean": True, "world": True, "overwrite": True} | options).items():
        setattr(chosen, name, value)
    bpy.ops.synmotor.scan()
    if not chosen.animation:
        return np.load(chosen.file), json.loads((folder / "cloud.npy.json").read_text())


def check_a_scan_agrees_with_blenders_ray_cast(folder):
    """With a modifier, a mirrored object, instances, text, and things that are hidden."""
    bpy.ops.mesh.primitive_monkey_add(size=1, location=(-1.2, 0, 0.8), rotation=(0, 0.3, 0.5))
    bpy.context.object.scale.x, bpy.context.object.pass_index = -1, 7
    bpy.context.object.modifiers.new("smooth", "SUBSURF")
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=(0.2, 0, 0.8))
    bpy.context.object.modifiers.new("row", "ARRAY").relative_offset_displace.x = 2
    bpy.ops.object.text_add(location=(-1, 0, -0.3), rotation=(math.pi / 2, 0, 0))
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.3)
    ball, group = bpy.context.object, bpy.data.collections.new("balls")
    ball.users_collection[0].objects.unlink(ball)
    group.objects.link(ball)
    for x in -1, 0, 1:
        bpy.ops.object.collection_instance_add(collection="balls", location=(x, 0, -1))
    bpy.ops.mesh.primitive_cube_add(location=(0, -3, 0))
    bpy.context.object.hide_set(True)
    camera = add_camera()
    camera.scale = (3, 3, 3)

    points, legend = scanned(folder, organised=True)
    graph, eye, wrong = bpy.context.evaluated_depsgraph_get(), camera.location, 0
    (fx, _, cx), (_, fy, cy), _ = legend["K"]
    for row in range(0, 144, 2):
        for column in range(0, 176, 2):
            ray = Vector(((column - cx) / fx, 1, (cy - row) / fy)).normalized()
            found, hit, _, _, obj, _ = bpy.context.scene.ray_cast(graph, eye, ray)
            *xyz, label, instance = points[row, column]
            if found and (hit - Vector(xyz)).length < 1e-4:
                assert legend["instances"][str(int(instance))]["name"] == obj.name
                assert label == (7 if obj.name == "Suzanne" else 0)
            elif found or not math.isnan(xyz[0]):
                wrong += 1
    assert wrong <= 2, wrong
    assert len(np.unique(points[..., 4])) == 1 + 6


def check_the_cloud_appears_where_the_surface_is_at_any_unit_scale(folder):
    bpy.context.scene.unit_settings.scale_length = 0.001
    bpy.ops.mesh.primitive_plane_add(
        size=20000, location=(0, 1000, 0), rotation=(math.pi / 2, 0, 0)
    )
    add_camera((500, -2000, 0))
    for _ in range(2):  # the first cloud is not in the second's way
        points, _ = scanned(folder)
    close(points[:, 1], 1)
    cloud = bpy.data.objects["scan_0001"]
    bpy.context.view_layer.update()
    assert cloud.visible_get() and len(cloud.data.vertices) == 176 * 144
    close([(cloud.matrix_world @ vertex.co).y for vertex in cloud.data.vertices[:500]], 1000, 0.01)
    assert cloud.data.attributes["instance"].data[0].value == 1


def check_a_motor_has_its_classes_joined_or_not(folder):
    root, found = generate(), []
    add_camera((0, -0.35, 0.09))
    for root.synmotor.joined in False, True:
        points, _ = scanned(folder, show=False)
        found.append(np.bincount(points[:, 3].astype(int)).tolist())
        assert len(np.unique(points[points[:, 3] == 6, 4])) == 3
    assert found[0] == found[1] and found[0][0] == 0 and len(found[0]) == 7


def check_frames_and_a_lidar_that_moves_while_it_sweeps(folder):
    bpy.ops.mesh.primitive_cube_add(size=20)
    scene, camera = bpy.context.scene, add_camera()
    camera.driver_add("location", 1).driver.expression = "frame / 24 * 10"  # 10 m/s
    scene.frame_start, scene.frame_end, scene.frame_current = 0, 2, 50
    scanned(folder, "vlp16", animation=True, show=False)
    assert scene.frame_current == 50
    for frame in range(3):
        close(np.abs(np.load(folder / f"cloud_{frame:04d}.npy")[:, :3]).max(1), 10, 1e-3)
        legend = json.loads((folder / f"cloud_{frame:04d}.npy.json").read_text())
        ends = [legend[key][1][3] for key in ("world_from_sensor", "world_from_sensor_at_end")]
        close(ends, (frame / 2.4, frame / 2.4 + 1), 2e-3)


def check_a_scan_says_what_is_wrong(folder):
    with refused("no camera"):
        scanned(folder)
    add_camera()
    with refused("nothing to scan"):
        scanned(folder)
    bpy.ops.mesh.primitive_cube_add(location=(0, 50, 0))
    with refused("out of the sensor's range"):
        scanned(folder)
    (folder / "cloud.npy").write_text("mine")
    with refused("exists already"):
        scanned(folder, overwrite=False)
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def check_a_sensor_from_a_file(folder):
    (folder / "own.toml").write_text('[sensor]\nname = "line"\nelevations_deg = [1.5, -2]')
    bpy.ops.synmotor.load_sensor(filepath=str(folder / "own.toml"))
    bpy.ops.mesh.primitive_cube_add(size=20)
    add_camera()
    bpy.ops.synmotor.scan()
    assert len(bpy.data.objects["scan_0001"].data.vertices) == 2 * 1081

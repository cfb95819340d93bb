"""Exports, tables, scenes and data sets. Each check starts in an empty file."""

import json
import struct
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector
from tools import close, corners, data_counts, first_row, generate, parts, pot_length, refused


def imported_obj(path):
    bpy.ops.wm.obj_import(filepath=str(path), forward_axis="Y", up_axis="Z")
    return bpy.context.selected_objects


def small_data_set(folder, more=""):
    chosen = bpy.context.scene.synmotor
    (folder / "scene.toml").write_text(f"[sensor]\nwidth = 320\nheight = 240\n{more}")
    chosen.run.config = str(folder / "scene.toml")
    chosen.run.folder, chosen.run.count = str(folder / "out"), 2
    return chosen


def check_an_export_comes_back_where_it_was(folder):
    root = generate(type="1", bottom_length_cm=9.3)
    whole, names = corners(*parts(root).values()), set(parts(root))
    root.location.x, root.synmotor.exploded = 3, 1
    for _ in range(2):
        bpy.ops.synmotor.export(directory=str(folder))
    assert sorted(path.name for path in folder.iterdir()) == ["motor_0001", "motor_0002"]
    out = folder / "motor_0001"
    assert {path.stem for path in out.glob("*.obj")} == {"motor", *names}
    assert first_row(out / "attributes.csv")["bottom_length_cm"] == "9.3"
    assert first_row(out / "masks.csv")["screw_4_x_cm"] == "0"
    objects = imported_obj(out / "motor.obj")
    close(corners(*objects), whole)
    cover = next(obj for obj in objects if obj.name.startswith("cover."))
    close(cover.data.materials[0].diffuse_color, (0.016, 0.016, 0.018, 1), 1e-3)


def check_a_stored_motor_of_format_1_can_be_edited(folder):
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[2] / "stored" / "motor-1.blend"))
    root = bpy.data.objects["gear_container"]
    assert (root.synmotor.type, root.synmotor.screw_drive) == ("3", "cross")
    close(bpy.context.scene.synmotor.settings.camera.distance_cm, (70, 80))
    before = pot_length(root)
    root.synmotor.bottom_length_cm += 1
    close(pot_length(root), before + 0.01)
    root.synmotor.format_version = 2
    root.synmotor.bottom_length_cm += 1
    close(pot_length(root), before + 0.01)
    assert "upgrade" in root.synmotor.problem


def check_gltf_comes_back_where_it_was(folder):
    whole = corners(*parts(generate()).values())
    bpy.ops.synmotor.export(directory=str(folder), format="glb", files="joined")
    path = folder / "motor_0001" / "motor.glb"
    assert path.read_bytes()[:4] == b"glTF"
    if bpy.app.version >= (4, 0):  # the importer of 3.4 needs an older numpy
        bpy.ops.import_scene.gltf(filepath=str(path))
        close(corners(*(obj for obj in bpy.context.selected_objects if obj.data)), whole)


def check_export_says_what_is_wrong(folder):
    with refused("Select the motors"):
        bpy.ops.synmotor.export(directory=str(folder))
    generate()
    (folder / "file").touch()
    with refused("file"):
        bpy.ops.synmotor.export(directory=str(folder / "file"))
    with refused("not saved yet"):
        bpy.ops.synmotor.export(directory="//out")


def baked_colours(obj):
    """The colours of points spread evenly over its surface."""
    nodes = obj.data.materials[0].node_tree.nodes
    image = next(n.image for n in nodes if n.type == "TEX_IMAGE" and "colour" in n.image.name)
    pixels = np.array(image.pixels).reshape(*image.size, -1)
    uv = np.array([loop.uv for loop in obj.data.uv_layers[0].data]).reshape(-1, 3, 2)
    rng, areas = np.random.default_rng(0), np.array([face.area for face in obj.data.polygons])
    faces = uv[rng.choice(len(uv), 3000, p=areas / areas.sum())]
    places = np.einsum("fc,fcx->xf", rng.dirichlet((1, 1, 1), len(faces)), faces)
    x, y = (places * image.size[0]).astype(int)
    return pixels[y, x, :3]


def check_baked_textures_hold_the_rust(folder):
    root = generate(pot_rust=0.5)
    before = data_counts()
    for format in "obj", "glb":
        bpy.ops.synmotor.export(directory=str(folder), format=format, bake=True, texture_size=512)
    assert data_counts() == before and bpy.context.view_layer.objects.active == root
    for name, share in ("pole_pot", 0.5), ("upper_gear", 0):
        colours = baked_colours(*imported_obj(folder / "motor_0001" / f"{name}.obj"))
        close(np.mean(colours[:, 0] > 1.5 * colours[:, 2]), share, 0.15)
    assert colours.min(1).mean() > 0.8
    data = (folder / "motor_0002" / "motor.glb").read_bytes()
    tree = json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])
    assert len(tree["images"]) == 2
    assert all("TEXCOORD_0" in mesh["primitives"][0]["attributes"] for mesh in tree["meshes"])


def check_motors_from_a_table(folder):
    table = folder / "motors.csv"
    table.write_text("type;BL;sBL\n0;9,5;1\n4;5;2\n2;x;1\n")
    with refused("row 4, column BL"):
        bpy.ops.synmotor.motors_from_table(filepath=str(table))
    assert not bpy.data.objects
    table.write_text(table.read_text().replace("x", "6"))
    bpy.ops.synmotor.motors_from_table(filepath=str(table), count=2)
    close(sorted(pot_length(obj) for obj in bpy.data.objects if not obj.parent), (0.07, 0.105))


def check_the_built_scene_is_the_data_sets(folder):
    """Blender's own ray cast, through its own camera, finds the points of a sample."""
    clean = "sigma_m = 0\njitter_across_m = 0\njitter_along_m = 0\n"
    small_data_set(folder, clean + "intrinsics = [400, 380, 150, 131]")
    bpy.ops.synmotor.generate_data_set()
    folder /= "out"
    record = json.loads((folder / "samples" / "000000" / "sample.json").read_text())
    first, shown = bpy.context.scene, bpy.context.scene.synmotor.next_motor
    for name, value in record["spec"].items():
        setattr(shown, name, type(getattr(shown, name))(value))
    bpy.ops.synmotor.build_scene()
    scene, graph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    assert scene != first and not first.objects
    assert sum(obj.type == "LIGHT" for obj in scene.objects) == 3
    data = (folder / "samples" / "000000" / "scene.ply").read_bytes().split(b"end_header\n")[1]
    points = np.frombuffer(data, [("xyz", "<f4", 3), ("label", "u1"), ("instance", "<u2")])
    names = json.loads((folder / "dataset.json").read_text())["instances"]
    eye, agreed, picked = scene.camera.location, 0, range(0, len(points), 37)
    for index in picked:
        world = Matrix(record["world_from_camera"]) @ Vector(points["xyz"][index])
        u, v, _ = world_to_camera_view(scene, scene.camera, world)
        close((u * 320 - 0.5, (1 - v) * 240 - 0.5), (index % 320, index // 320), 0.01)
        _, hit, _, _, obj, _ = scene.ray_cast(graph, eye, (world - eye).normalized())
        same_part = obj.get("synmotor_part", "background") == names[points["instance"][index]]
        agreed += same_part and (hit - world).length < 1e-4
    assert agreed >= len(picked) - 2 and points["label"][picked].any()


def check_a_data_set_takes_the_panels_ranges_and_refuses_other_folders(folder):
    chosen = small_data_set(folder)
    chosen.run.config, chosen.run.folder, chosen.run.outputs = "", str(folder), {"meshes"}
    bpy.ops.synmotor.use_settings_preset(preset="randomized")
    chosen.settings.motor.type = {"3"}
    with refused("not a SynMotor data set"):
        bpy.ops.synmotor.generate_data_set()
    chosen.run.folder = str(folder / "out")
    bpy.ops.synmotor.generate_data_set()
    assert first_row(folder / "out" / "attributes.csv")["type"] == "3"
    settings = json.loads((folder / "out" / "dataset.json").read_text())["settings"]
    assert settings["dismantle"]["gears_out"] == 0.08


def check_the_sidebar_renders_images_and_leaves_the_open_file_alone(folder):
    chosen, before = small_data_set(folder, "[image]\nimage_width = 96"), data_counts()
    chosen.run.count, chosen.run.outputs = 1, {"images"}
    bpy.ops.synmotor.generate_data_set()
    assert data_counts() == before
    sample = folder / "out" / "samples" / "000000"
    red, cover = (
        np.array(bpy.data.images.load(str(sample / name)).pixels)[::4]
        for name in ("rgb.png", "segmentation.png")
    )
    assert red[np.rint(cover * 255) == 1].mean() < 0.4 < np.median(red)

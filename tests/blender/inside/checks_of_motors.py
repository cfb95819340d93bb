"""Making and editing motors. Each check starts in an empty file and gets an empty folder."""

import bmesh
import bpy
from tools import addon_name, close, corners, data_counts, generate, parts, pot_length, refused


def check_every_type_gives_one_closed_object_a_part(folder):
    for motor_type, count in enumerate((14, 14, 14, 13, 13)):
        made = parts(generate(type=str(motor_type)))
        assert len(made) == count
        assert set(bpy.context.selected_objects) == set(made.values())
        for obj in made.values():
            assert not obj.data.validate()
            mesh = bmesh.new()
            mesh.from_mesh(obj.data)
            assert all(edge.is_manifold for edge in mesh.edges)
            assert mesh.calc_volume(signed=True) > 0
    assert len(bpy.data.objects) == 68
    spans = sorted(
        corners(*parts(o).values())[:, 0].tolist() for o in bpy.data.objects if not o.parent
    )
    assert all(left[1] < right[0] for left, right in zip(spans, spans[1:]))  # noqa: B905, RUF007


def check_the_button_takes_the_sidebars_values(folder):
    bpy.context.scene.synmotor.next_motor.bottom_length_cm = 9
    close(pot_length(generate()), 0.102)


def check_true_size_at_any_unit_scale(folder):
    bpy.context.scene.unit_settings.scale_length = 0.001
    bpy.context.scene.cursor.location = (5, 0, 7)
    root = generate()
    close(pot_length(root), 82, 0.01)
    close(root.location, (5, 0, 7))


def check_a_slider_rebuilds_in_place(folder):
    root = generate()
    root.location.x = 2
    before, mine = parts(root), bpy.data.materials.new("mine")
    before["cover"].data.materials[0] = mine
    before["cover"].modifiers.new("bevel", "BEVEL")
    root.synmotor.bottom_length_cm = 10
    close(pot_length(root), 0.112)
    assert parts(root) == before
    assert root.location.x == 2
    assert before["cover"].data.materials[0] == mine and "bevel" in before["cover"].modifiers


def check_values_that_make_no_motor_leave_the_last_one(folder):
    root = generate()
    mesh = root.data
    root.synmotor.screw_1_angle_deg = 330
    assert "screws 1 and 2" in root.synmotor.problem and root.data == mesh
    with refused("screws 1 and 2"):
        generate()
    assert len(bpy.data.objects) == 14
    root.synmotor.screw_1_angle_deg = 200
    assert not root.synmotor.problem


def check_a_hundred_rebuilds_leave_no_orphans(folder):
    root = generate()
    before = data_counts()
    for step in range(25):
        root.synmotor.finish = ("grey", "plain", "textured")[(step + 2) % 3]
        root.synmotor.gears_out = step % 2 == 1
        root.synmotor.joined = step % 5 == 1
        root.synmotor.seed = step + 1
    assert data_counts() == before
    assert all(block.users for block in (*bpy.data.meshes, *bpy.data.materials))
    assert {obj.name for obj in bpy.data.objects} == set(parts(root))


def check_dismantling_keeps_what_the_user_hung_on_a_part(folder):
    root = generate(exploded=1)
    note = bpy.data.objects.new("note", None)
    bpy.context.scene.collection.objects.link(note)
    note.parent = parts(root)["cover"]
    bpy.context.view_layer.update()
    place = note.matrix_world.translation.copy()
    root.synmotor.cover_off = True
    bpy.context.view_layer.update()
    assert "cover" not in parts(root)
    close(note.matrix_world.translation, place)


def check_the_exploded_view_goes_out_and_back(folder):
    root = generate()
    whole = corners(*parts(root).values())
    root.synmotor.exploded = 1
    assert corners(parts(root)["cover"])[1, 1] < corners(parts(root)["upper_gear"])[0, 1]
    assert corners(parts(root)["pole_pot"])[1, 2] < corners(parts(root)["armature"])[0, 2]
    root.synmotor.exploded = 0
    close(corners(*parts(root).values()), whole)
    root.synmotor.joined = True
    assert len(bpy.data.objects) == 1
    close(corners(root), whole)


def check_a_duplicate_has_its_own_spec(folder):
    for linked in False, True:
        first = generate(bottom_length_cm=9)
        bpy.ops.object.duplicate(linked=linked)
        second = bpy.context.view_layer.objects.active
        assert second != first and second.synmotor.bottom_length_cm == 9
        second.synmotor.bottom_length_cm = 5
        close((pot_length(first), pot_length(second)), (0.102, 0.062))


def check_the_spec_survives_saving_and_the_file_needs_no_addon(folder):
    generate(type="3", bottom_length_cm=9, screw_drive="hex")
    path = str(folder / "motor.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.preferences.addon_disable(module=addon_name())
    bpy.ops.wm.open_mainfile(filepath=path)
    assert not hasattr(bpy.context.scene, "synmotor")
    close(pot_length(bpy.data.objects["gear_container"]), 0.102)
    bpy.ops.wm.save_mainfile()
    bpy.ops.preferences.addon_enable(module=addon_name())
    bpy.ops.wm.open_mainfile(filepath=path)
    root = bpy.data.objects["gear_container"]
    assert (root.synmotor.type, root.synmotor.screw_drive) == ("3", "hex")
    root.synmotor.sub_bottom_length_cm = 2
    close(pot_length(root), 0.11)


def check_edit_mode_and_namesakes_are_unharmed(folder):
    material = bpy.data.materials.new("SynMotor housing_plastic")
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object
    cube.name = cube.data.name = "cover"
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.subdivide()
    root = generate()
    cube.parent = root
    root.synmotor.cover_off = True
    assert (cube.name, cube.data.name, len(cube.data.vertices)) == ("cover", "cover", 26)
    assert (material.name, material.users) == ("SynMotor housing_plastic", 0)
    bpy.ops.object.mode_set(mode="EDIT")
    root.synmotor.bottom_length_cm = 9
    assert "Object Mode" in root.synmotor.problem


def check_a_hidden_collection_does_not_hide_a_new_motor(folder):
    hidden = bpy.data.collections.new("hidden")
    bpy.context.scene.collection.children.link(hidden)
    layer = bpy.context.view_layer.layer_collection.children["hidden"]
    bpy.context.view_layer.active_layer_collection = layer
    layer.hide_viewport = True
    assert all(obj.visible_get() for obj in parts(generate()).values())


def check_randomize_follows_its_seed(folder):
    root, lengths = generate(), []
    for seed in 5, 6, 5:
        bpy.ops.synmotor.randomize(seed=seed)
        lengths.append(pot_length(root))
    assert lengths[0] == lengths[2] != lengths[1]
    bpy.ops.synmotor.randomize()
    assert root.synmotor.seed not in (5, 6)


def check_presets(folder):
    root = generate(bottom_length_cm=9)
    bpy.ops.synmotor.save_preset(name="../long: pot")
    with refused("There is a preset"):
        bpy.ops.synmotor.save_preset(name="../long: pot")
    bpy.ops.synmotor.apply_preset(name="Opened")
    assert "cover" not in parts(root)
    bpy.ops.synmotor.apply_preset(name="../long: pot")
    close(pot_length(root), 0.102)
    bpy.ops.synmotor.remove_preset(name="../long: pot")
    with refused("No such file"):
        bpy.ops.synmotor.apply_preset(name="../long: pot")

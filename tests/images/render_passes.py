"""Save a renderer's own depth, normals and instances for sample 0: RENDERER CONFIG FOLDER."""

import os
import sys
from pathlib import Path

import bpy
import numpy as np

from synmotor.blender.blenderproc import BlenderProc
from synmotor.blender.cycles import Cycles, Effort
from synmotor.dataset import read_settings
from synmotor.dataset.images import shot_of
from synmotor.dataset.sample import GivenMotor, staged
from synmotor.motor import sample_spec

settings, folder = read_settings(sys.argv[2]), Path(sys.argv[3])
cell, _, sensor = staged(GivenMotor(sample_spec(0, 0, settings)), settings, 0, 0)
shot, scene = shot_of(cell, sensor, settings.image, 0, 0, 0), bpy.context.scene

if sys.argv[1] == "cycles":
    render, layer, passes = Cycles(folder), bpy.context.view_layer, {}
    scene.render.engine = "CYCLES"
    layer.use_pass_z = layer.use_pass_normal = layer.use_pass_object_index = True
    scene.use_nodes = scene.render.use_compositing = True
    nodes = scene.node_tree.nodes
    for name in "Depth", "Normal", "IndexOB":
        scene.node_tree.links.new(
            nodes["Render Layers"].outputs[name], nodes["Composite"].inputs[0]
        )
        passes[name] = render(shot, Effort(4))
    np.savez(folder / "passes.npz", **passes)
else:
    peer = BlenderProc(folder)
    peer.show(shot)
    peer.bproc.renderer.set_max_amount_of_samples(4)
    peer.bproc.renderer.enable_depth_output(activate_antialiasing=False)
    peer.bproc.renderer.enable_normals_output()
    peer.bproc.renderer.enable_segmentation_output(["category_id", "instance", "name"])
    outputs = peer.render()
    colours = [np.uint8(outputs.pop("light").clip(0, 1) * 255)]
    masks = outputs["instance_segmaps"], outputs["instance_attribute_maps"]
    peer.bproc.writer.write_coco_annotations(str(folder), *masks, colours)
    peer.bproc.writer.write_hdf5(str(folder), outputs | {"colors": colours})
os._exit(0)

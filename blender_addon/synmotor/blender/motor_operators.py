"""Operators that make motors."""

import secrets
from dataclasses import replace
from typing import Any

import bpy
from bpy import props

from ..dataset import read_table
from ..errors import SynMotorError
from ..motor import MotorSpec, sample_spec
from ..params import MAX_SEED
from . import state
from .drawing import draw_spec
from .motors import spec_of
from .operator_base import ChoosesFile, Reporting, fill_unset
from .placing import place_motors
from .properties import path_of, properties_of, write


def show_spec(context: Any, spec: MotorSpec) -> None:
    """Give the sidebar, and so the selected motor, these values."""
    shown = state.shown_motor(context)
    write(shown, MotorSpec, spec.to_dict())
    state.refresh(shown)


class GenerateMotor(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.generate_motor"
    bl_label = "Generate Motor"
    bl_description = "Add a motor with the sidebar's values at the 3D cursor"
    bl_options = {"REGISTER", "UNDO"}
    __annotations__ = properties_of(MotorSpec, options={"SKIP_SAVE"})
    __annotations__ |= state.view_properties(options={"SKIP_SAVE"})

    def run(self, context: Any) -> None:
        fill_unset(self, state.shown_motor(context), list(type(self).__annotations__))
        place_motors(context, [spec_of(self)], exploded=self.exploded, joined=self.joined)

    def draw(self, context: Any) -> None:
        for group in "", "motor", "screws", "appearance", "dismantle":
            draw_spec(self.layout, self, group)
        self.layout.prop(self, "joined")


class Randomize(Reporting, bpy.types.Operator):
    bl_idname = "synmotor.randomize"
    bl_label = "Randomize"
    bl_description = "Draw a new seed and all values from the data set's ranges"
    bl_options = {"REGISTER", "UNDO"}
    __annotations__ = {"seed": properties_of(MotorSpec, options={"SKIP_SAVE"})["seed"]}

    def run(self, context: Any) -> None:
        if not self.properties.is_property_set("seed"):
            self.seed = secrets.randbelow(MAX_SEED)
        spec = sample_spec(self.seed, self.seed, state.settings_of(context))
        show_spec(context, replace(spec, seed=self.seed))


class MotorsFromTable(ChoosesFile, bpy.types.Operator):
    bl_idname = "synmotor.motors_from_table"
    bl_label = "Motors from Table"
    bl_description = "Add motors from the rows of an attribute CSV"
    bl_options = {"UNDO"}
    __annotations__ = {
        "filepath": props.StringProperty(subtype="FILE_PATH"),
        "filter_glob": props.StringProperty(default="*.csv;*.tsv;*.txt", options={"HIDDEN"}),
        "first": props.IntProperty(
            name="First Motor", description="Counted from 1", default=1, min=1
        ),
        "count": props.IntProperty(
            name="Motors", description="How many to add at most", default=10, min=1, max=1000
        ),
    }

    def run(self, context: Any) -> None:
        table, settings = (
            read_table(path_of(self.filepath, "a table")),
            state.settings_of(context),
        )
        rows = range(len(table.rows))[self.first - 1 :][: self.count]
        if not rows:
            raise SynMotorError(f"{table.path} has only {len(table.rows)} motors")
        seed = context.scene.synmotor.run.seed
        place_motors(context, [table.motor(row, seed, settings).spec for row in rows])
        added = f"Added motors {rows[0] + 1} to {rows[-1] + 1} of {len(table.rows)}"
        self.report({"WARNING" if table.notes else "INFO"}, "; ".join([added, *table.notes]))


CLASSES = (GenerateMotor, Randomize, MotorsFromTable)

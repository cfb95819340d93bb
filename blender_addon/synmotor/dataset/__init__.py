"""Files: single motors, tables, and whole data sets."""

from .generate import Cancelled, generate
from .motor_export import ExportOptions, export_motor
from .sample import OUTPUTS
from .settings import Settings, read_settings
from .table_motors import Table, read_table

__all__ = [
    "OUTPUTS",
    "Cancelled",
    "ExportOptions",
    "Settings",
    "Table",
    "export_motor",
    "generate",
    "read_settings",
    "read_table",
]

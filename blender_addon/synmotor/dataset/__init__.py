"""Files: single motors and scans, tables, and whole data sets."""

from .check import check
from .cloud_formats import ScanOptions, write_scan
from .generate import Cancelled, generate
from .joining import join
from .layouts import export_data_set
from .mesh_reader import read_meshes
from .motor_export import ExportOptions, export_motor
from .object_views import ViewOptions
from .report import write_report
from .sample import OUTPUTS
from .settings import Settings, read_sensor, read_settings
from .table_motors import Table, read_table
from .views import make_views

__all__ = [
    "OUTPUTS",
    "Cancelled",
    "ExportOptions",
    "ScanOptions",
    "Settings",
    "Table",
    "ViewOptions",
    "check",
    "export_data_set",
    "export_motor",
    "generate",
    "join",
    "make_views",
    "read_meshes",
    "read_sensor",
    "read_settings",
    "read_table",
    "write_report",
    "write_scan",
]

"""blender -b -P blensor_scripts/views.py -- MESH_FOLDER OUT

Takes the flags of `synmotor views`, and writes the same data.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))

from launcher import command, launch

launch(lambda arguments: command(["views", *arguments]))

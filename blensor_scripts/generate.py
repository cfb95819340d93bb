"""blender -b -P blensor_scripts/generate.py -- OUT --count 10

Takes the flags of `synmotor generate`, and writes the same data.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))

from launcher import command, launch, this_blender

launch(lambda arguments: command(["generate", *this_blender(), *arguments]))

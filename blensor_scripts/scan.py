"""blender -b scene.blend -P blensor_scripts/scan.py -- --sensor kinect --out cloud.pcd"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))

from launcher import in_blender, launch

launch(lambda arguments: in_blender("blender.scan_command", arguments))

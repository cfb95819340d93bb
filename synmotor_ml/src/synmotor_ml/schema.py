"""The names that the data set's files fix."""

FORMAT_VERSION = 1
TYPES = 5
MOST_SCREWS = 5
UNITS_PER_METRE = {"m": 1, "cm": 100, "mm": 1000}
SPLITS = ("train", "val", "test")
CLASSES = (
    "background",
    "cover",
    "gear_container",
    "connector",
    "pole_pot",
    "side_screw",
    "cover_screw",
    "magnet",
    "armature",
    "lower_gear",
    "upper_gear",
)
OUTER_CLASSES = 7  # all that a closed motor shows
SCREW_CLASSES = slice(5, 7)

_POINTS = ("lower_gear", "upper_gear", *(f"screw_{slot + 1}" for slot in range(MOST_SCREWS)))
COLUMNS = (
    *(f"{size}_cm" for size in ("bottom_length", "sub_bottom_length")),
    *(f"{gear}_gear_diameter_cm" for gear in ("lower", "upper")),
    *(f"{point}_{axis}_cm" for point in _POINTS for axis in "xyz"),
    *(f"rotation_{axis}_deg" for axis in "xyz"),
)
SIZES, GEARS, SCREWS, ROTATION = slice(0, 4), slice(4, 10), slice(10, 25), slice(25, 28)

CATEGORIES = ("motor", "side_screw", "cover_screw")  # of 2D boxes; COCO's ids count them from 1
DRIVES = ("torx", "slot", "cross", "hex")

"""`python -m synmotor_ml.predict input=FILE_OR_FOLDER output=FOLDER [key=value ...]`"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .arguments import compose_config, split_paths
from .command import run_command
from .config import PredictConfig


def predict(
    input: Path | str,
    output: Path | str,
    overrides: Sequence[str] = (),
    checkpoint: Path | str | None = None,
) -> dict[Path, dict[str, Any]]:
    """Write a labelled cloud, a JSON file and a picture for each scan; returns each one's JSON.

    If some scans fail, the others are still written, and then an `InputError` names them.
    """
    config = compose_config("predict", PredictConfig, overrides)
    config.check_together()
    # Imported after the arguments are checked, so that a typing error is named at once.
    from .tasks.prediction import run_prediction

    return run_prediction(
        Path(input), Path(output), config, Path(checkpoint) if checkpoint else None
    )


def _main(arguments: Sequence[str]) -> None:
    needed = {"input": "FILE_OR_FOLDER", "output": "FOLDER"}
    paths, overrides = split_paths(arguments, needed, ["checkpoint"])
    predict(paths["input"][-1], paths["output"][-1], overrides, *paths["checkpoint"][-1:])


if __name__ == "__main__":
    sys.exit(run_command("predict", _main))

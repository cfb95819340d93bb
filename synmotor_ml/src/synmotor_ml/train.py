"""`python -m synmotor_ml.train data=OUT run=FOLDER [key=value ...]`"""

import sys
from collections.abc import Sequence
from pathlib import Path

from .command import run_command
from .config import TrainConfig, compose_config, split_paths


def train(data: Path | str, run: Path | str, overrides: Sequence[str] = ()) -> None:
    """Train, or resume, the run in the folder `run`. `overrides` are `key=value` texts."""
    config = compose_config("train", TrainConfig, overrides)
    # Imported after the arguments are checked, so that a typing error is named at once.
    from .runtime import choose_device
    from .tasks.fitting import fit

    preset_chosen = any(override.startswith("preset=") for override in overrides)
    if choose_device(config.device) == "cpu" and not preset_chosen:
        config = compose_config("train", TrainConfig, ["preset=cpu", *overrides])
    config.check_together()
    fit(Path(data), Path(run), config)


def _main(arguments: Sequence[str]) -> None:
    (data, run), overrides = split_paths(arguments, "data", "run")
    train(data, run, overrides)


if __name__ == "__main__":
    sys.exit(run_command("train", _main))

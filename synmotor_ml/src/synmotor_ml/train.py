"""`python -m synmotor_ml.train data=OUT run=FOLDER [key=value ...]`"""

import sys
from collections.abc import Sequence
from pathlib import Path

from .arguments import compose_config, split_paths
from .command import run_command
from .config import TrainConfig
from .errors import InputError


def train(
    data: Path | str | Sequence[Path | str],
    run: Path | str,
    overrides: Sequence[str] = (),
    checkpoint: Path | str | None = None,
) -> None:
    """Train, or resume, the run in the folder `run`. `overrides` are `key=value` texts.

    `data` is one folder or several. `checkpoint` is a network to fine-tune.
    """
    config = compose_config("train", TrainConfig, overrides)
    if checkpoint and not hasattr(config, "fine_tune"):
        raise InputError(f"{config.model.name} cannot be fine-tuned; leave checkpoint= out")
    # Imported after the arguments are checked, so that a typing error is named at once.
    from .data.layouts import has_only_scans
    from .runtime import choose_device
    from .tasks.fitting import fit

    folders = [Path(each) for each in ([data] if isinstance(data, Path | str) else data)]
    if not any(override.startswith("preset=") for override in overrides):
        preset = "cpu" if choose_device(config.device) == "cpu" else "published"
        if checkpoint or (config.model.name == "motornet" and any(map(has_only_scans, folders))):
            preset = "finetune"
        config = compose_config("train", TrainConfig, [f"preset={preset}", *overrides])
    config.check_together()
    fit(folders, Path(run), config, Path(checkpoint) if checkpoint else None)


def _main(arguments: Sequence[str]) -> None:
    paths, overrides = split_paths(arguments, {"data": "FOLDER", "run": "FOLDER"}, ["checkpoint"])
    train(paths["data"], paths["run"][-1], overrides, *paths["checkpoint"][-1:])


if __name__ == "__main__":
    sys.exit(run_command("train", _main))

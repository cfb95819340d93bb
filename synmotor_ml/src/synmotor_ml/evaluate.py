"""`python -m synmotor_ml.evaluate data=OUT checkpoint=RUN [key=value ...]`"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .arguments import compose_config, split_paths
from .command import run_command
from .config import EvaluateConfig
from .errors import InputError


def evaluate(
    data: Path | str,
    checkpoint: Path | str | None = None,
    overrides: Sequence[str] = (),
    output: Path | str | None = None,
) -> dict[str, Any]:
    """Print the metrics, and write them and a report to `output`, or else beside the checkpoint.

    Without a `checkpoint`, it scores the package's own network.
    """
    if not (checkpoint or output):
        raise InputError("checkpoint=RUN is needed; or output=FOLDER, to score the package's own")
    config = compose_config("evaluate", EvaluateConfig, overrides)
    # Imported after the arguments are checked, so that a typing error is named at once.
    from .tasks.evaluation import run_evaluation
    from .tasks.runs import SHIPPED

    folder = Path(output) if output else None
    return run_evaluation(Path(data), Path(checkpoint or SHIPPED), config, folder)


def _main(arguments: Sequence[str]) -> None:
    paths, overrides = split_paths(arguments, {"data": "FOLDER"}, ["checkpoint", "output"])
    checkpoint, output = (next(reversed(paths[key]), None) for key in ("checkpoint", "output"))
    evaluate(paths["data"][-1], checkpoint, overrides, output)


if __name__ == "__main__":
    sys.exit(run_command("evaluate", _main))

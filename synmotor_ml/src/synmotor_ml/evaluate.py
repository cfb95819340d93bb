"""`python -m synmotor_ml.evaluate data=OUT checkpoint=RUN [key=value ...]`"""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .command import run_command
from .config import EvaluateConfig, compose_config, split_paths


def evaluate(
    data: Path | str, checkpoint: Path | str, overrides: Sequence[str] = ()
) -> dict[str, Any]:
    """Print the metrics, and write them and a picture beside the checkpoint."""
    config = compose_config("evaluate", EvaluateConfig, overrides)
    # Imported after the arguments are checked, so that a typing error is named at once.
    from .tasks.evaluation import run_evaluation

    return run_evaluation(Path(data), Path(checkpoint), config)


def _main(arguments: Sequence[str]) -> None:
    (data, checkpoint), overrides = split_paths(arguments, "data", "checkpoint")
    evaluate(data, checkpoint, overrides)


if __name__ == "__main__":
    sys.exit(run_command("evaluate", _main))

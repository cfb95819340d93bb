"""What the commands share: help, and errors as one line."""

import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.resources import files

from .errors import InputError


def ask_for_huge_pages() -> None:
    """They save a sixth of a training step. Torch reads this once, as it is imported."""
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def _help(name: str) -> str:
    configs = files(f"{__package__}.configs")
    texts = [(configs / f"{name}.yaml").read_text("utf-8")]
    if name == "train":
        models = sorted((configs / "model").iterdir(), key=str)
        texts += [
            model.read_text("utf-8").removeprefix("# @package _global_\n") for model in models
        ]
        names = sorted(
            each.name.removesuffix(".yaml") for each in (configs / "experiment").iterdir()
        )
        texts.append(f"# experiment={'|'.join(names)}")
    return "\n".join(texts)


def run_command(name: str, action: Callable[[Sequence[str]], object]) -> int:
    """Returns the exit status. The command's config file is its help."""
    arguments = sys.argv[1:]
    if {"-h", "--help"} & set(arguments):
        print(_help(name))
        return 0
    # Notices from one library to another, about which a user can do nothing.
    warnings.filterwarnings("ignore", category=FutureWarning, module="torch|lightning")
    ask_for_huge_pages()
    if sys.platform != "win32":  # Ctrl+C is ours to handle, also while a loader's process starts
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN))
    try:
        action(arguments)
    except InputError as error:
        print(f"{name}: error: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{name}: error: {error.filename or ''}: {error.strerror or error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

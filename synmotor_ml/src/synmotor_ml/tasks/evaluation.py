"""Score a checkpoint on one split, and write the figures and the report."""

import json
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from ..config import EvaluateConfig
from ..report import report_page, text_table
from ..runtime import autocast, choose_device, keep_freed_memory
from .families import evaluation_of
from .runs import CONFIG, load_network, replacing


def run_evaluation(
    data: Path, checkpoint: Path, config: EvaluateConfig, folder: Path | None
) -> dict[str, Any]:
    """It writes to `folder`, or else beside the checkpoint."""
    device = choose_device(config.device)
    network = load_network(checkpoint).to(device)
    model = network.arguments["model"]
    keep_freed_memory()
    with autocast(device, config.precision):
        scored = evaluation_of(model["name"])(network, data, config)
    print(f"{scored.summary}\n{text_table(model['name'], scored)}")

    run = checkpoint if checkpoint.is_dir() else checkpoint.parent
    result = scored.metrics | {"split": config.split, "samples": scored.samples}
    result |= {"baseline": scored.baseline, "intervals": scored.intervals, **scored.details}
    settings = (
        (run / CONFIG).read_text("utf-8") if (run / CONFIG).exists() else OmegaConf.to_yaml(model)
    )
    name = f"{run.resolve().name}: {model['name']} on {data.resolve().name}"

    (folder := folder or run).mkdir(parents=True, exist_ok=True)
    suffix = "" if config.split == "test" else f"_{config.split}"
    with replacing(metrics_path := folder / f"metrics{suffix}.json") as partial:
        partial.write_text(json.dumps(result, indent=1) + "\n")
    for stem, content in scored.files.items():
        with replacing(folder / f"{stem}{suffix}.json") as partial:
            partial.write_text(json.dumps(content) + "\n")
    with replacing(folder / f"predictions{suffix}.png") as partial:
        scored.picture.save(partial)
    with replacing(report_path := folder / f"report{suffix}.html") as partial:
        partial.write_bytes(report_page(name, scored, settings).encode(errors="replace"))
    print(f"Wrote {metrics_path} and {report_path}")
    return result

"""The same clouds and tables, with the clouds as PCD or NumPy files."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..cloud_formats import as_array, colours_of, write_pcd
from ..stored import DataSet
from ..tables import sample_id, write_tables


def write(data: DataSet, folder: Path, outputs: list[str], suffix: str) -> Iterator[None]:
    write_tables(folder, data.listed())
    for index in range(len(data)):
        for output in outputs:
            points, path = (
                data.cloud(index, output),
                folder / output / f"{sample_id(index)}{suffix}",
            )
            path.parent.mkdir(exist_ok=True)
            with path.open("wb") as file:
                if suffix == ".pcd":
                    write_pcd(file, points, colours_of(points))
                else:
                    np.save(file, as_array(points))
        yield

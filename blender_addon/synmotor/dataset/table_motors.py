"""Motors from an attribute table: ours, or the published one."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import SynMotorError
from ..motor import Population
from ..motor.from_attributes import BadAttribute, spec_from_attributes
from ..scene import PoseRanges
from .sample import GivenMotor
from .table_cells import Row, read_cells

_RECOMPUTED = ("lower_gear_x_cm", "upper_gear_x_cm")


@dataclass(frozen=True)
class Table:
    """`notes` are for the user: what was not taken as written."""

    path: Path
    headings: dict[str, str]
    rows: list[Row]
    notes: list[str]

    def motor(self, index: int, seed: int = 0, population: Population | None = None) -> GivenMotor:
        """What the row leaves open is drawn from `population`."""
        row = self.rows[index]
        try:
            spec = spec_from_attributes(row.values, seed, index, population or Population())
            return GivenMotor(spec, tuple(_angle(row, f"rotation_{axis}_deg") for axis in "xyz"))
        except BadAttribute as error:
            column = self.headings.get(error.column, error.column)
            raise SynMotorError(
                f"{self.path}, row {row.number}, column {column}: {error}"
            ) from None
        except SynMotorError as error:
            raise SynMotorError(f"{self.path}, row {row.number}: {error}") from None

    def motors(self, seed: int = 0, population: Population | None = None) -> list[GivenMotor]:
        return [self.motor(index, seed, population) for index in range(len(self.rows))]


def _angle(row: Row, column: str) -> float | None:
    angle, limit = row.values.get(column), PoseRanges.declared()[column].high
    if angle is not None and abs(angle) > limit:
        raise BadAttribute(column, f"{angle:g} is not from {-limit:g} to {limit:g} degrees")
    return angle


def read_table(path: Path | str) -> Table:
    cells = read_cells(Path(path))
    rows, notes = cells.rows, []
    if cells.published:
        rows = [
            Row(row.number, {k: v for k, v in row.values.items() if k not in _RECOMPUTED})
            for row in rows
        ]
        notes.append(
            "gear1_x and gear2_x are recomputed from the diameters, because the published table's "
            "values disagree with its own screws"
        )
    if cells.ignored:
        notes.append(f"columns not used: {', '.join(cells.ignored)}")
    return Table(Path(path), cells.headings, rows, notes)

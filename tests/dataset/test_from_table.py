import csv
import tempfile
from pathlib import Path

import pytest
from helpers import assert_one_line, shared, specs
from hypothesis import example, given

from synmotor.cli import main
from synmotor.dataset import generate, read_table
from synmotor.dataset.tables import attribute_tables
from synmotor.errors import SynMotorError
from synmotor.motor import COLUMNS, MotorSpec, attributes_of, sample_spec

CLEAN = attribute_tables([attributes_of(sample_spec(5, i), (1.5, -2, 3)) for i in range(5)])
CLEAN = CLEAN["attributes.csv"].decode()


def motors(tmp_path, text, encoding="utf-8"):
    (tmp_path / "motors.csv").write_bytes(text.encode(encoding))
    return read_table(tmp_path / "motors.csv").motors()


def with_cell(row, column, cell):
    table = [line.split(",") for line in CLEAN.splitlines()]
    table[row - 1][table[0].index(column)] = cell
    return "\n".join(map(",".join, table))


@given(specs(("motor", "screws", "dismantle")))
@example(MotorSpec(pot_off=True, bottom_length_cm=4, sub_bottom_length_cm=0.6))
@example(MotorSpec(pot_off=True, bottom_length_cm=12, sub_bottom_length_cm=3))
@example(MotorSpec(type=3, pot_off=True, lower_gear_offset_cm=6, one_gear_screw_3_offset_cm=2.3))
def test_a_motor_comes_back_from_its_own_table(spec):
    wanted = attributes_of(spec)
    with tempfile.TemporaryDirectory() as folder:
        (motor,) = motors(Path(folder), attribute_tables([wanted])["attributes.csv"].decode())
    found = attributes_of(motor.spec)
    assert (found.type, found.cover_screws) == (wanted.type, wanted.cover_screws)
    assert found.values == pytest.approx(wanted.values, abs=1e-3)


def test_all_published_rows():
    path = shared("data/published/motor_attr.csv")
    table, published = read_table(path), list(csv.reader(path.read_text().splitlines()))[1:]
    assert "gear1_x and gear2_x are recomputed" in table.notes[0]
    assert len(table.rows) == 1000
    for motor, (_, motor_type, screws, *cells) in zip(table.motors(), published, strict=True):
        found = attributes_of(motor.spec, motor.rotation_deg)
        wanted = dict(zip(COLUMNS, map(float, cells), strict=True))
        radius = wanted["lower_gear_diameter_cm"] / 2
        wanted["lower_gear_x_cm"] = radius if found.type < 3 else -radius
        wanted["upper_gear_x_cm"] = radius - 0.8 if found.type < 3 else 0
        assert (found.type, found.cover_screws) == (int(motor_type), int(screws))
        assert {c: found.values.get(c, 0) for c in COLUMNS} == pytest.approx(wanted, abs=0.005)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        ("Motoren für März,,,\n\n" + CLEAN + ",,,\n\n", "cp1252"),
        (CLEAN.upper().replace(",", ", ").replace("_", " "), "utf-8"),
        ("".join('"' + row.replace(",", '","') + '"\n' for row in CLEAN.splitlines()), "utf-8"),
        ("".join(",".join(row.split(",")[::-1]) + ",,\n" for row in CLEAN.splitlines()), "utf-8"),
    ],
)
def test_as_a_spreadsheet_saves_it(tmp_path, text, encoding):
    assert motors(tmp_path, text, encoding) == motors(tmp_path, CLEAN)


def test_what_a_table_leaves_open_is_drawn(tmp_path):
    first, second = motors(tmp_path, "type,bottom_length_cm,cover_screws\n2,9.5,5\nTypeB0,,\n")
    assert (first.spec.type, first.spec.bottom_length_cm, first.spec.cover_screws) == (2, 9.5, 5)
    assert second.spec.type == 3
    assert 6.2 <= second.spec.bottom_length_cm <= 8
    assert first.rotation_deg == (None, None, None)


@pytest.mark.parametrize(
    ("row", "column", "cell", "words"),
    [
        (3, "bottom_length_cm", "long", "'long' is not a number"),
        (3, "bottom_length_cm", "nan", "'nan' is not a number"),
        (2, "bottom_length_cm", "70", "from 4 to 12"),
        (4, "type", "7", "one of 0, 1, 2, 3, 4"),
        (4, "type", "", "'' is not a number"),
        (2, "cover_screws", "9", "0 to 5"),
        (2, "upper_gear_x_cm", "3", "does not fit"),
        (2, "lower_gear_z_cm", "40", "from 3.2 to 6"),
        (2, "screw_1_y_cm", "-1", "does not fit"),
        (2, "screw_2_x_cm", "30", "does not fit"),
        (2, "screw_2_z_cm", "110", "does not fit"),
        (6, "rotation_y_deg", "450", "from -180 to 180"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, row, column, cell, words):
    with pytest.raises(SynMotorError, match=f"row {row}, column {column}: .*{words}"):
        motors(tmp_path, with_cell(row, column, cell))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no column called type"),
        ("a,b\n1,2\n", "no column called type"),
        (CLEAN.splitlines()[0], "no motors"),
        (CLEAN[:-30], "row 6: .* cells, but the header has 31"),
        ("type,botom_length_cm\n0,7\n", "is it bottom_length_cm"),
        ("type,BL,bottom_length_cm\n0,7,7\n", "twice"),
        ("type\n" + "0\n" * 100_001, "more than 100,000"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_refused(tmp_path, text, words):
    with pytest.raises(SynMotorError, match=words):
        motors(tmp_path, text)


def test_a_data_set_from_a_table(tmp_path, capsys):
    table, out = tmp_path / "motors.csv", tmp_path / "out"
    flags = ["generate", str(out), "--from-table", str(table), "--outputs", "meshes"]
    table.write_text("".join(CLEAN.splitlines(keepends=True)[:4]))
    assert main(flags) == 0
    table.write_text(CLEAN)  # rows may be added
    assert generate(out, table=table, outputs=["meshes"]) == 2
    made, wanted = (read_table(path).rows for path in (out / "attributes.csv", table))
    for a, b in zip(made, wanted, strict=True):
        assert a.values == pytest.approx(b.values, abs=1e-4)
    capsys.readouterr()
    table.write_text(with_cell(2, "rotation_x_deg", "0"))
    assert_one_line(main(flags), capsys.readouterr().err, "another table")
    assert_one_line(
        main([*flags, "--count", "6"]), capsys.readouterr().err, "5 motors, too few for 6"
    )

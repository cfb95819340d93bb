"""From photos as people save them to the motor's type, screws and their positions."""

import json
import shutil
from contextlib import nullcontext

import numpy as np
import pytest
from helpers import assert_one_line, digests, run_module
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image
from plyfile import PlyData
from sklearn.metrics import jaccard_score

from synmotor_ml.data.camera import camera_matrix
from synmotor_ml.data.photos import as_shown, open_image
from synmotor_ml.errors import InputError
from synmotor_ml.photo_predictor import PhotoPredictor
from synmotor_ml.predict import predict
from synmotor_ml.window import Window


@pytest.fixture(scope="module")
def predictor():
    return PhotoPredictor()


@pytest.fixture(scope="module")
def sample(full_size_set):
    return full_size_set / "samples" / "000000"


@pytest.fixture(scope="module")
def photo(sample):
    return Image.open(sample / "rgb.png").convert("RGB")


def record_of(sample):
    return json.loads((sample / "sample.json").read_text())


def true_boxes(sample):
    return [a["bbox"] for a in record_of(sample)["image"]["annotations"] if a["category_id"] == 3]


def true_heads(sample):
    """The cover screws' positions, in metres and the camera's frame."""
    record = record_of(sample)
    placed = np.linalg.inv(record["world_from_camera"]) @ record["world_from_motor"]
    values, count = record["attributes"]["values"], record["attributes"]["cover_screws"]
    heads = [[values[f"screw_{n + 1}_{axis}_cm"] / 100 for axis in "xyz"] for n in range(count)]
    return np.array(heads) @ placed[:3, :3].T + placed[:3, 3]


def farthest(summary, key, true, scale=1):
    found = np.array([s[key] for s in summary["screws"] if s["kind"] == "cover"]) / scale
    assert len(found) == len(true)
    return np.abs(found[:, None] - np.array(true)).max(axis=2).min(axis=0).max()


@given(
    st.floats(0.3, 6), st.floats(-360, 360), st.booleans(), st.floats(-9, 9), st.floats(-9, 9)
)  # fmt: skip
def test_a_window_shows_a_spot_where_it_says(step, degrees, mirrored, right, down):
    spot, (y, x) = np.array([203.3, 148.6]), np.mgrid[:300, :400] + 0.5
    blob = np.exp(-((x - spot[0]) ** 2 + (y - spot[1]) ** 2) / (2 * (2 * max(step, 1)) ** 2))
    window = Window(spot + np.array([right, down]) * step, step, (96, 80), degrees, mirrored)
    seen = np.asarray(window.of(Image.fromarray(blob.astype(np.float32)), outside=0))
    middle = [(seen * (along + 0.5)).sum() / seen.sum() for along in np.mgrid[:80, :96][::-1]]
    assert middle == pytest.approx(window.from_image(spot), abs=0.05)
    assert window.to_image(window.from_image(spot)) == pytest.approx(spot)


@pytest.mark.parametrize("index", ["000000", "000001"])
def test_the_packages_network_reads_a_new_image(predictor, full_size_set, index):
    record = record_of(sample := full_size_set / "samples" / index)
    depth = np.asarray(Image.open(sample / "depth.tiff"))
    result = predictor(Image.open(sample / "rgb.png"), depth, record["K"])
    summary, true = result.summary, np.asarray(Image.open(sample / "segmentation.png"))
    assert summary["type"] == record["attributes"]["type"]
    assert farthest(summary, "bbox", true_boxes(sample)) <= 3  # a width has two edges
    assert farthest(summary, "position", true_heads(sample)) < 0.001
    drives = {screw["drive"] for screw in summary["screws"] if screw["kind"] == "cover"}
    assert drives == {record["spec"]["screw_drive"]}
    assert jaccard_score(true.ravel(), result.labels.ravel(), average="macro") > 0.85


def turned(photo, path, orientation=6):
    (exif := Image.Exif())[ExifTags.Base.Orientation] = orientation
    stored = {6: Image.Transpose.ROTATE_90, 2: Image.Transpose.FLIP_LEFT_RIGHT}[orientation]
    photo.transpose(stored).save(path, exif=exif, quality=92)


def test_photos_as_people_save_them(photo, sample, tmp_path):
    (folder := tmp_path / "my phötos, a=b").mkdir()
    photo.save(folder / "plain.JPG", quality=90)
    photo.convert("L").save(folder / "grey.png")
    photo.convert("LA").save(folder / "grey and alpha.png")
    photo.convert("RGBA").save(folder / "alpha.png")
    photo.quantize(dither=Image.Dither.NONE).save(folder / "palette.png")
    photo.convert("CMYK").save(folder / "cmyk.jpeg", quality=95)
    photo.save(folder / "jpeg inside.png", "JPEG", quality=90)
    photo.save(folder / "web.webp", quality=90)
    for bits in 12, 16:
        grey = np.asarray(photo.convert("L"), np.uint16) << (bits - 8)
        Image.fromarray(grey).save(folder / f"{bits} bits.tif")
    turned(photo, folder / "turned.jpg")
    turned(photo, folder / "mirrored.jpg", 2)
    photo.resize((3840, 2880)).save(folder / "large.jpg", quality=90)
    photo.reduce(2).save(folder / "small.bmp")
    before = digests(folder)
    results = predict(folder, tmp_path / "out")
    assert len(results) == len(before) and digests(folder) == before
    for path, summary in results.items():
        assert summary["type"] == record_of(sample)["attributes"]["type"], path
        assert summary["width"] / summary["height"] == 4 / 3
        assert farthest(summary, "bbox", true_boxes(sample), summary["width"] / 1280) <= 3, path
        labels = Image.open(tmp_path / "out" / f"{path.stem}_labels.png")
        assert labels.size == (summary["width"], summary["height"])
        assert Image.open(tmp_path / "out" / f"{path.stem}.jpg").width >= 800
        assert json.loads((tmp_path / "out" / f"{path.stem}.json").read_text()) == summary


def test_what_is_transparent_is_not_seen(photo):
    (hidden := photo.copy()).putalpha(0)
    assert as_shown(hidden).getextrema() == ((255, 255),) * 3


def test_depth_in_every_form_gives_the_same_positions(sample, tmp_path):
    metres, (row, column, _) = np.asarray(Image.open(sample / "depth.tiff")), record_of(sample)["K"]
    (photos := tmp_path / "photos").mkdir()
    (depths := tmp_path / "depth, in=mm").mkdir()
    Image.fromarray((metres * 1000).round().astype(np.uint16)).save(depths / "a.png")
    np.save(depths / "B.npy", np.where(metres > 0.8, np.nan, metres * 1000))
    Image.fromarray(metres * 1000).resize((640, 480), Image.Resampling.NEAREST).save(
        depths / "c.tif"
    )
    crop = PlyData.read(sample / "crop.ply")["vertex"]
    np.save(depths / "d.npy", 1000 * np.column_stack([crop[axis] for axis in "xyz"]))
    for name in "abcd":
        shutil.copy(sample / "rgb.png", photos / f"{name}.png")
    keys = [f"depth={depths}", f"intrinsics=[{row[0]},{column[1]},{row[2]},{column[2]}]", "unit=mm"]
    results = predict(photos, tmp_path / "out", keys)
    assert len(results) == 4
    for summary in results.values():
        assert farthest(summary, "position", true_heads(sample), 1000) < 0.0015

    before = digests(depths)
    shutil.copy(sample / "sample.json", depths / "a.json")
    with pytest.raises(InputError, match=r"a\.json is an input"):
        predict(photos, depths, [keys[0], f"intrinsics={depths / 'a.json'}", "overwrite=true"])
    assert before.items() < digests(depths).items()


@pytest.mark.parametrize(
    ("depths", "paired"),
    [("a/1 b/1", "ab"), ("a/1", "a"), ("1", ""), ("c/1", ""), ("1 b/1", "ab")],
)
def test_a_photo_never_gets_the_depth_of_another_of_its_name(sample, tmp_path, depths, paired):
    files = {f"photos/{folder}/1.png": "rgb.png" for folder in "ab"}
    for name, source in (files | {f"d/{n}.tiff": "depth.tiff" for n in depths.split()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(sample / source, tmp_path / name)
    keys = [f"depth={tmp_path / 'd'}", f"intrinsics={sample / 'sample.json'}"]
    with nullcontext() if paired == "ab" else pytest.raises(InputError, match="subfolder"):
        predict(tmp_path / "photos", tmp_path / "out", keys)
    assert {path.parent.name for path in tmp_path.glob("out/*/1.json")} == set(paired)


def test_a_screw_without_depth_gets_no_position(predictor, photo, sample):
    depth = np.array(Image.open(sample / "depth.tiff"))
    depth[np.asarray(Image.open(sample / "segmentation.png")) == 6] = 0
    summary = predictor(photo, depth, record_of(sample)["K"]).summary
    assert {s["position"] for s in summary["screws"] if s["kind"] == "cover"} == {None}


def test_wrong_depth_is_named(predictor, photo, sample, tmp_path):
    depth, matrix = np.asarray(Image.open(sample / "depth.tiff")), record_of(sample)["K"]
    turned(photo, tmp_path / "turned.jpg")
    for arguments, words in (
        ((photo, depth * 1000, matrix), "give unit=mm"),
        ((photo, depth, matrix, "cm"), "give unit=m$"),
        ((photo, depth * 0, matrix), "no point on the motor"),
        ((photo, depth.T, matrix), "960 x 1280"),
        ((photo, depth.astype(np.uint8), matrix), "16 or 32 bits"),
        ((photo, depth, [800, 800, 320, 240]), "those of this size"),
        ((photo, depth, [800, 800]), "fx,fy,cx,cy"),
        ((photo, depth), "intrinsics"),
        ((open_image(tmp_path / "turned.jpg"), depth, matrix), "EXIF"),
    ):
        with pytest.raises(InputError, match=words):
            predictor(*arguments)


def test_a_camera_matrix_may_be_by_rows_or_by_columns():
    matrix = np.array([[600, 0, 320], [0, 590, 240], [0, 0, 1]])
    for given_as in matrix, matrix.ravel(), matrix.T.ravel(), [600, 590, 320, 240]:
        assert np.array_equal(camera_matrix(given_as), matrix)


def test_pictures_without_a_motor_are_refused(predictor, photo):
    noise = np.random.default_rng(0).integers(256, size=(480, 640, 3), dtype=np.uint8)
    flat = [Image.new("RGB", size, "grey") for size in ((640, 480), (1, 1), (5000, 2))]
    for picture in noise, *flat, photo.crop((0, 0, 400, 960)):
        with pytest.raises(InputError, match="no motor"):
            predictor(picture)


@given(st.sampled_from(["JPEG", "PNG", "TIFF", "WEBP", "BMP"]), st.integers(0, 10**6))
def test_a_damaged_file_opens_or_is_named(tmp_path_factory, kind, seed):
    path, rng = tmp_path_factory.getbasetemp() / "damaged.png", np.random.default_rng(seed)
    Image.linear_gradient("L").resize((20, 12)).convert("RGB").save(path, kind)
    data = np.fromfile(path, np.uint8)
    data[rng.integers(min(len(data), 200), size=2)] = rng.integers(256, size=2)
    data[: rng.choice([len(data), rng.integers(len(data))])].tofile(path)
    try:
        assert as_shown(open_image(path)).mode == "RGB"
    except InputError as error:
        assert str(path) in str(error)


def test_the_command_goes_on_after_a_bad_photo(photo, tmp_path):
    (folder := tmp_path / "in").mkdir()
    photo.save(folder / "good.jpg")
    (folder / "cut.jpg").write_bytes((folder / "good.jpg").read_bytes()[:9000])
    Image.new("1", (12000, 11000)).save(folder / "huge.png")
    done = run_module("synmotor_ml.predict", f"input={folder}", f"output={tmp_path / 'out'}")
    assert done.returncode == 1 and "good.json: type" in done.stdout
    for words in "2 of 3 photos", "cut.jpg is cut off", "huge.png has more than":
        assert words in done.stderr
    done = run_module("synmotor_ml.predict", f"input={folder}", "output=x", "depth=d.png")
    assert_one_line(done.returncode, done.stderr, "intrinsics=")
    with pytest.raises(InputError, match="is an input"):
        predict(folder / "good.jpg", folder, ["overwrite=true"])

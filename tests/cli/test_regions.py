"""Regions from options and files, as the saved project and the tracks show them."""

import csv
import io
import json
import struct
import zipfile

import imagej
import numpy as np
import pytest
import tifffile
from scipy.ndimage import gaussian_filter

WIDTH, HEIGHT, FRAMES = 200, 160, 6


def speckle(seed):
    field = gaussian_filter(np.random.default_rng(seed).normal(size=(HEIGHT, WIDTH)), 1.5)
    return (128 + 30 * field / field.std()).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    """Moves right by one pixel a frame."""
    path = tmp_path_factory.mktemp("regions") / "movie.tif"
    frames = [np.roll(speckle(1), frame, axis=1) for frame in range(FRAMES)]
    tifffile.imwrite(path, np.array(frames), photometric="minisblack")
    return path


@pytest.fixture
def track(spiraltrack, movie, tmp_path):
    """Returns the regions, the rows and the messages."""

    def run(*options, movie=movie):
        project = tmp_path / "run.spiraltrack"
        result = spiraltrack("track", movie, *options, "--save-project", project)
        rows = list(csv.DictReader(io.StringIO(result.stdout)))
        return json.loads(project.read_text())["regions"], rows, result.stderr

    return run


def boxes(regions):
    return [(each["x"], each["y"], each["width"], each["height"]) for each in regions]


def archive(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in entries.items():
            file.writestr(name, content)
    return path


def test_regions_keep_the_order_given(track, tmp_path):
    (tmp_path / "a.csv").write_text("x,y,width,height\n7,8,9,10\n")
    regions, _, _ = track(
        *("--grid", "20,30", "--area", "10,15,60,20", "--name", "cell"),
        *("--rois", tmp_path / "a.csv", "--ellipse", "50,60,21,15", "--roi", "-4,2,30,40"),
    )
    assert boxes(regions) == [
        (10, 15, 20, 20),
        (40, 15, 20, 20),
        (7, 8, 9, 10),
        (50, 60, 21, 15),
        (-4, 2, 30, 40),
    ]
    assert [each.get("name") for each in regions[:3]] == ["cell-1", "cell-2", None]


def test_start_frames_and_manual_positions(track):
    _, rows, _ = track("--roi", "50,60,21,21", "--start", "2", "--manual", "4:62,70")
    assert [row["status"] for row in rows] == ["pending"] * 2 + ["ok", "ok", "manual", "ok"]
    assert [float(row["x"]) for row in rows[2:]] == pytest.approx([60, 61, 62, 63], abs=0.02)


def test_frames_that_are_not_tracked_are_named(track):
    options = "--roi 9,9,21,21 --manual 1:20,19 --roi 50,60,21,21 --start 5 --frames 0:4:2"
    _, _, messages = track(*options.split())
    assert "last frame tracked: 1" in messages and "not tracked: 1" in messages


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--roi 10,10,32", "For example: --roi 120,80,32,32"),
        ("--roi 10,10,4,32", "5 to 512"),
        ("--roi 10,10,32,513", "5 to 512"),
        ("--roi 200,10,32,32", "outside the frame"),
        ("--roi 1e99,10,32,32", "whole pixels"),
        ("--polygon 1,1,30,30", "corners"),
        ("--grid 32,0", "--grid 32,16"),
        ("--grid 161", "fits"),
        ("--grid 32 --size 15", "only with --auto"),
        ("--auto 999999", "262144"),
        ("--name a --roi 10,10,32,32", "after"),
        ("--roi 10,10,32,32 --area 0,0,50,50", "must follow --grid"),
        ("--roi 10,10,32,32 --start 6", "0 to 5"),
        ("--roi 10,10,32,32 --manual 1:20,20 --start 2", "before its region's --start 2"),
        ("--roi 10,10,32,32 --mask-label 3", "only with --mask"),
    ],
)
def test_wrong_usage(spiraltrack, movie, options, message):
    assert message in spiraltrack("track", movie, *options.split(), status=2).stderr


def test_a_project_may_keep_what_options_refuse(spiraltrack, track, tmp_path):
    track("--roi", "50,60,21,21", "--manual", "1:61,70")
    path = tmp_path / "run.spiraltrack"
    project = json.loads(path.read_text())
    project["regions"][0]["start_frame"] = 2
    project.setdefault("settings", {})["mask-label"] = "3"
    path.write_text(json.dumps(project))
    assert spiraltrack("track", path).stdout.count(",ok") == FRAMES - 2


def test_too_many_regions(spiraltrack, tmp_path):
    tifffile.imwrite(tmp_path / "wide.tif", np.zeros((1000, 1000), np.uint8))
    result = spiraltrack("track", tmp_path / "wide.tif", "--grid", "5,1", status=1)
    assert "262144" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        "x,y,width,height,name\n10,20,30,40,a b\n",
        "\ufeffWell 3;;\r\n\r\nName;HEIGHT;Width (px);Y;X\r\na b;40,0;30;20;10\r\n;;;;\r\n",
        'w\th\tx\ty\tlabel\r30\t40\t10\t20\t"a b"\r',
        " ,Label,X,Y,BX,BY,Width,Height\n1,a b,25.0,40.0,10,20,30,40\n",
    ],
)
def test_csv_as_saved(track, tmp_path, text):
    (tmp_path / "regions.txt").write_bytes(text.encode())
    regions, _, _ = track("--rois", tmp_path / "regions.txt")
    assert regions == [{"name": "a b", "x": 10, "y": 20, "width": 30, "height": 40}]


@pytest.mark.parametrize("row", ["1,2,30", "1,2,30,tall", "1,2,30,-40", "1,2,30,600"])
def test_csv_errors_give_the_line(spiraltrack, movie, tmp_path, row):
    (tmp_path / "a.csv").write_text(f"x,y,width,height\n1,2,30,40\n\n{row}\n")
    assert "line 4" in spiraltrack("track", movie, "--rois", tmp_path / "a.csv", status=1).stderr


def test_centres_need_a_size(spiraltrack, track, movie, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n50.2,60.7\n")
    assert "width" in spiraltrack("track", movie, "--rois", tmp_path / "a.csv", status=1).stderr
    assert boxes(track("--rois", tmp_path / "a.csv", "--size", "11")[0]) == [(45, 56, 11, 11)]


def test_imagej_archive(track, tmp_path):
    square = [(20, 30), (50, 30), (50, 70), (20, 70)]
    entries = {
        "set/plain.roi": imagej.roi(imagej.RECTANGLE, (20, 30, 30, 40)),
        "__MACOSX/set/._plain.roi": b"\0\5\26\7",
        "b.ROI": imagej.roi(imagej.POLYGON, (20, 30, 30, 40), points=square, name="細胞"),
        "line.roi": imagej.roi(imagej.LINE, (0, 0, 50, 50)),
        "speck.roi": imagej.roi(imagej.OVAL, (80, 80, 1, 3)),
        "away.roi": imagej.roi(imagej.RECTANGLE, (-100, 300, 20, 20)),
        "dots.roi": imagej.roi(imagej.POINTS, (70, 40, 20, 20), points=[(70, 40), (90.2, 59.8)]),
    }
    _, rows, messages = track("--rois", archive(tmp_path / "a.zip", entries), "--size", "15")
    first = {row["name"]: row for row in rows if row["frame"] == "0"}
    assert first.pop("away")["status"] == "outside"
    assert {name: (float(row["x"]), float(row["y"])) for name, row in first.items()} == {
        "plain": (34.5, 49.5),
        "細胞": (34.5, 49.5),
        "speck": (80, 81),
        "dots-1": (70, 40),
        "dots-2": (90, 60),
    }
    assert "“line”" in messages


def test_only_the_pixels_inside_a_shape_count(track, tmp_path):
    """A still pattern fills the hole of a frame-shaped region, and all around it."""
    frames = np.array([speckle(2)] * 3)
    for frame in range(3):
        frames[frame, 40:120, 40:140] = np.roll(speckle(1), frame, axis=1)[40:120, 40:140]
    frames[:, 60:100, 65:115] = speckle(2)[60:100, 65:115]
    tifffile.imwrite(tmp_path / "hole.tif", frames, photometric="minisblack")
    path = [0, 50, 48, 1, 130, 48, 1, 130, 112, 1, 50, 112, 4]
    path += [0, 56, 54, 1, 124, 54, 1, 124, 106, 1, 56, 106, 4]
    (tmp_path / "a.roi").write_bytes(imagej.roi(imagej.RECTANGLE, (50, 48, 80, 64), path=path))
    _, rows, _ = track("--rois", tmp_path / "a.roi", movie=tmp_path / "hole.tif")
    assert [float(row["dx"]) for row in rows] == pytest.approx([0, 1, 2], abs=0.02)


@pytest.mark.parametrize(
    ("fields", "options", "start"),
    [
        ({"position": 3}, (), 2),
        ({"czt": (1, 1, 4)}, (), 3),
        ({"czt": (1, 4, 1)}, (), 3),
        ({"name": "0003-0050-0035"}, (), 2),
        ({"position": 1}, ("--frames", "2:5"), None),
        ({"position": 1}, ("--reference", "3"), 0),
        ({"position": 4}, ("--reference", "3"), None),
    ],
)
def test_imagej_positions_become_start_frames(track, tmp_path, fields, options, start):
    (tmp_path / "a.roi").write_bytes(imagej.roi(imagej.RECTANGLE, (20, 30, 30, 40), **fields))
    assert track("--rois", tmp_path / "a.roi", *options)[0][0].get("start_frame") == start


def test_positions_in_a_hyperstack(track, tmp_path):
    planes = np.broadcast_to(speckle(1), (4, 3, 2, HEIGHT, WIDTH))
    tifffile.imwrite(tmp_path / "h.tif", planes, imagej=True, metadata={"axes": "TZCYX"})
    points = {"points": [(50, 50), (90, 90)], "positions": [6, 14]}
    entries = {
        "slice.roi": imagej.roi(imagej.OVAL, (20, 30, 30, 40), czt=(2, 3, 1)),
        "frame.roi": imagej.roi(imagej.OVAL, (20, 30, 30, 40), czt=(2, 3, 2)),
        "points.roi": imagej.roi(imagej.POINTS, (50, 50, 40, 40), **points),
    }
    regions, _, _ = track("--rois", archive(tmp_path / "a.zip", entries), movie=tmp_path / "h.tif")
    assert [each.get("start_frame") for each in regions] == [None, 1, None, 2]


def test_bad_imagej_files(spiraltrack, movie, tmp_path):
    good = imagej.roi(imagej.RECTANGLE, (20, 30, 30, 40), name="a")
    whole = archive(tmp_path / "a.zip", {"a.roi": good}).read_bytes()
    size_at = whole.index(b"PK\1\2") + 24
    sheet = archive(tmp_path / "a.zip", {"xl/workbook.xml": "<a/>"}).read_bytes()
    for name, content, message in [
        ("cut.roi", good[:70], "damaged"),
        ("empty.roi", b"", "damaged"),
        ("large.roi", imagej.roi(imagej.OVAL, (0, 0, 600, 40)), "600×40"),
        ("line.roi", imagej.roi(imagej.LINE, (0, 0, 60, 40)), "line"),
        ("cut.zip", whole[:-9], "Cannot unpack"),
        ("huge.zip", whole[:size_at] + struct.pack("<I", 1 << 30) + whole[size_at + 4 :], "limit"),
        ("sheet.xlsx", sheet, "save it as CSV"),
    ]:
        (tmp_path / name).write_bytes(content)
        result = spiraltrack("track", movie, "--rois", tmp_path / name, status=1)
        assert message in result.stderr and name in result.stderr


def test_real_imagej_files(track, data):
    """Beside each is the reading of the read-roi package."""
    checked = 0
    for path in sorted((data / "formats/roi-read-roi").glob("*.json")):
        (expected,) = json.loads(path.read_text()).values()
        if "line" in expected["type"] or "donut" in path.name or path.stem == "polygon-left":
            continue  # no area, or under five pixels
        regions, _, _ = track("--rois", path.with_suffix(".roi"), "--size", "9", "--frames", "0")
        checked += 1
        if expected["type"] == "point":
            centres = np.array(boxes(regions))[:, :2] + 4
            assert abs(centres - np.transpose([expected["x"], expected["y"]])).max() <= 0.5
        elif expected["type"] in ("rectangle", "oval"):
            assert boxes(regions) == [tuple(map(expected.get, ("left", "top", "width", "height")))]
        elif "ex1" in expected:
            corners = np.array(regions[0]["points"].replace(",", " ").split(), float) + 0.5
            ends = np.reshape([expected[key] for key in ("ex1", "ey1", "ex2", "ey2")], (2, 2))
            assert corners.reshape(-1, 2).mean(axis=0) == pytest.approx(ends.mean(axis=0), abs=1e-3)
        else:
            text = regions[0]["points"].replace("/", " ").replace(",", " ")
            corners = np.array(text.split(), float).reshape(-1, 2) + 0.5
            rings = expected.get("paths") or [np.transpose([expected["x"], expected["y"]])]
            assert corners == pytest.approx(np.concatenate(rings), abs=1e-4)
    assert checked == 17


def test_real_archive(track, data):
    regions, _, messages = track("--rois", data / "formats/roi-zip/ijzip.zip", "--frames", "0")
    assert {"oval", "rect"} <= {each["name"] for each in regions}
    assert messages.count("Skipped") == 3

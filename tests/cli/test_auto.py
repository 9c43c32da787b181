"""--auto on scenes whose features are known, and on real colloids."""

import csv
import json

import numpy as np
import pytest
import tifffile
from scipy.ndimage import gaussian_filter

SIDE = 256
Y, X = np.mgrid[:SIDE, :SIDE]


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.fixture
def place(spiraltrack, tmp_path):
    """Returns the regions' centres and their side."""

    def run(picture, *options):
        tifffile.imwrite(tmp_path / "a.tif", picture)
        spiraltrack("track", tmp_path / "a.tif", *options, "--save-project", tmp_path / "a.json")
        regions = json.loads((tmp_path / "a.json").read_text())["regions"]
        boxes = np.array([[each[key] for key in ("x", "y", "width", "height")] for each in regions])
        return boxes[:, :2] + (boxes[:, 2:] - 1) / 2, boxes[0, 2]

    return run


def scatter(random, pitch, jitter):
    steps = np.arange(pitch / 2, SIDE - pitch / 2 + 1, pitch)
    centres = np.array([(x, y) for y in steps for x in steps])
    return centres + random.uniform(-jitter, jitter, centres.shape)


def beads(centres, heights=100):
    spots = [np.exp(-((X - x) ** 2 + (Y - y) ** 2) / 8) for x, y in centres]
    return np.tensordot(np.broadcast_to(heights, len(centres)), spots, 1)


def discs(centres, radius):
    return gaussian_filter(sum(1.0 * (np.hypot(X - x, Y - y) < radius) for x, y in centres), 0.8)


def speckle(random, grain):
    field = gaussian_filter(random.normal(size=X.shape), grain)
    return field / field.std()


def record(random, scene, noise=3):
    return (1000 + scene + random.normal(0, noise, X.shape)).astype(np.uint16)


def hot_pixels(random):
    return 50000 * (random.random(X.shape) < 0.002)


def nearest(found, truth, within):
    distances = np.linalg.norm(found[:, None] - truth, axis=2)
    assert distances.min(axis=1).max() < within
    return list(distances.argmin(axis=1))


@pytest.mark.parametrize("sign", [1, -1])
def test_each_bead_and_nothing_else(place, random, sign):
    truth = scatter(random, 50, 12)[:10]
    clutter = hot_pixels(random) + 300 * (Y - 0.1 * X > 180) + 0.8 * X
    found, side = place(record(random, sign * beads(truth) + clutter), "--auto", 40)
    assert sorted(nearest(found, truth, 1.2)) == list(range(10))
    assert 9 <= side <= 15


@pytest.mark.parametrize("count", [1, 50])
def test_uneven_light_is_no_feature(place, random, count):
    truth = scatter(random, 80, 12)
    light = 200 * np.exp(-((X - 128) ** 2 + (Y - 128) ** 2) / 2 / 100**2)
    found, _ = place(record(random, beads(truth, 30) + light, 2), "--auto", count)
    assert len(set(nearest(found, truth, 1.2))) == min(count, 9)


def test_the_best_come_first(place, random):
    truth, heights = scatter(random, 80, 12), 60 * 1.2 ** random.permutation(9)
    found, _ = place(record(random, beads(truth, heights), 1), "--auto", 4)
    assert nearest(found, truth, 1) == list(np.argsort(-heights)[:4])


@pytest.mark.parametrize(("pitch", "radius"), [(16, 4), (32, 10), (128, 30)])
def test_pillars_not_the_gaps_between_them(place, random, pitch, radius):
    truth = scatter(random, pitch, 1)
    found, side = place(record(random, 150 * discs(truth, radius)), "--auto", 1000)
    assert sorted(nearest(found, truth, 1.5)) == list(range(len(truth)))
    assert 2 * radius < side < 4 * radius


def test_whole_cells(place, random):
    truth = scatter(random, 80, 8)
    scene = discs(truth, 20) * (120 + 20 * speckle(random, 2))
    found, side = place(record(random, scene), "--auto", 20)
    assert sorted(nearest(found, truth, 4)) == list(range(9))
    assert 40 < side < 70


@pytest.mark.parametrize("grain", [0.8, 2, 4])
def test_speckle_gets_boxes_of_many_grains(place, random, grain):
    found, side = place(record(random, 40 * speckle(random, grain)), "--auto", 12)
    apart = abs(found[:, None] - found).max(axis=2) + SIDE * np.eye(12)
    assert 21 <= side <= 48 and apart.min() >= side


def test_size_area_mask_and_other_regions(place, random, tmp_path):
    truth = scatter(random, 64, 6)
    picture = record(random, beads(truth)).astype(np.float32) / 4096
    picture[:64] = np.nan
    tifffile.imwrite(tmp_path / "mask.tif", (X >= 64).astype(np.uint8))
    options = ("--area", "0,0,192,192", "--size", 21, "--mask", tmp_path / "mask.tif")
    x, y = truth[5].astype(int) - 10
    found, side = place(picture, "--roi", f"{x},{y},21,21", "--auto", 16, *options)
    assert sorted(nearest(found, truth, 1.5)) == [5, 6, 9, 10]
    assert side == 21


@pytest.mark.parametrize("shape", [(15, 15), (13, 200), (67, 17)])
def test_a_tight_crop_of_one_bead(place, random, shape):
    truth = np.array([[shape[1] // 2, shape[0] // 2]])
    found, _ = place(record(random, beads(truth), 1)[: shape[0], : shape[1]], "--auto", 3)
    assert nearest(found, truth, 1) == [0]


NOTHING = {
    "blank": lambda random: record(random, 0, 0),
    "noise": lambda random: record(random, 0, 20),
    "hot pixels": lambda random: record(random, hot_pixels(random)),
    "sharp edge": lambda random: record(random, 200 * (X + 0.37 * Y > 150), 0),
    "line": lambda random: record(random, 200 * np.exp(-((X - 0.6 * Y - 50) ** 2) / 3)),
    "stripes": lambda random: record(random, 80 * np.sin((X + 0.3 * Y) / 3)),
    "shot noise": lambda random: random.poisson(5 + 2000 * (X > 100)).astype(np.uint16),
    "photons": lambda random: 100 * random.poisson(0.15, X.shape).astype(np.uint16),
}


@pytest.mark.parametrize("scene", NOTHING)
@pytest.mark.parametrize("size", [(), ("--size", 32)], ids=["auto", "32"])
def test_nothing_to_track(spiraltrack, random, tmp_path, scene, size):
    tifffile.imwrite(tmp_path / "a.tif", NOTHING[scene](random))
    result = spiraltrack("track", tmp_path / "a.tif", "--auto", 10, *size, status=1)
    assert "Found nothing" in result.stderr


def test_colloids_diffuse_as_theory_says(spiraltrack, data, tmp_path):
    """trackpy publishes 1.60 t^1.08 µm² for this movie; Stokes and Einstein give 1.66 t."""
    movie = data / "footage/colloids-bulk-water/bulk-water.mov"
    spiraltrack("track", movie, "--auto", 200, "--frames", "0:299", "-o", tmp_path / "a.csv")
    rows = np.genfromtxt(
        tmp_path / "a.csv", delimiter=",", names=True, dtype=None, encoding="utf-8"
    )
    rows = rows.reshape(300, 200)
    good = rows["status"] == "ok"
    paths = np.where(good[..., None], np.stack([rows["x"], rows["y"]], -1), np.nan) * 100 / 285
    paths[1:] -= np.nanmean(np.diff(paths, axis=0), axis=1).cumsum(axis=0)[:, None]

    lags = np.arange(1, 101)
    msd = [np.nanmean(((paths[lag:] - paths[:-lag]) ** 2).sum(axis=2)) for lag in lags]
    exponent, log_amplitude = np.polyfit(np.log(lags / 24), np.log(msd), 1)
    assert np.exp(log_amplitude) == pytest.approx(1.63, rel=0.15)
    assert 0.9 <= exponent <= 1.15
    assert good[:50].mean() > 0.6


def test_a_damaged_first_frame_is_passed_over(spiraltrack, tmp_path, random):
    centres = scatter(random, 64, 8)
    folder = tmp_path / "frames"
    folder.mkdir()
    for frame, shift in enumerate([0, 3, 6]):
        picture = record(random, beads(centres + shift))
        tifffile.imwrite(folder / f"{frame}.tif", picture, compression="zlib")
    content = bytearray((folder / "0.tif").read_bytes())
    content[1000:3000] = b"\xff" * 2000
    (folder / "0.tif").write_bytes(content)

    result = spiraltrack("track", folder, "--auto", "4")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [row["status"] for row in rows] == ["unreadable"] * 4 + ["ok"] * 8
    for row in rows[4:]:
        truth = centres + 3 * int(row["frame"])
        assert np.hypot(*(truth - (float(row["x"]), float(row["y"]))).T).min() < 1
    refused = spiraltrack("track", folder, "--auto", "4", "--reference", "0", status=1)
    assert "Frame 0 is damaged" in refused.stderr

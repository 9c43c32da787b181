"""Layouts, drift columns, figures and rendered movies."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from pytest import approx
from scenes import Texture, beads, record
from tracks_csv import read_output, twitches, write_tracks

STARTS = np.array([(20.0, 20), (60, 24), (24, 64), (64, 60)])
BOXES = [f"--roi={x - 6:.0f},{y - 6:.0f},13,13" for x, y in STARTS]
STAGE = np.arange(20)[:, None, None] * np.array([0.4, 0.15])
OWN = np.zeros((20, 4, 2))
OWN[:, 3, 1] = np.arange(20) * -0.3
PLACES = STARTS + STAGE + OWN
HIDDEN = 5, 1


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    """Four beads on a drifting stage. The last also moves by itself, and one blinks."""
    brightness = np.ones((20, 4))
    brightness[HIDDEN] = 0
    frames = [
        beads(at, 96, brightness=bright) for at, bright in zip(PLACES, brightness, strict=True)
    ]
    path = tmp_path_factory.mktemp("results") / "beads.tif"
    tifffile.imwrite(path, record(20 + 200 * np.array(frames), 1))
    return path


def test_drift_columns_stand_beside_the_raw_ones(spiraltrack, movie):
    plain = read_output(spiraltrack("track", movie, *BOXES))
    rows = read_output(spiraltrack("track", movie, *BOXES, "--drift=all", "--pixel-size=0.5um"))
    pd.testing.assert_frame_equal(rows[plain.columns], plain)
    corrected = rows[["dx_corrected", "dy_corrected"]].values.reshape(OWN.shape)
    expected = OWN.copy()
    expected[HIDDEN] = np.nan
    assert corrected == approx(expected, abs=0.06, nan_ok=True)
    assert rows.dy_corrected.values == approx(
        (rows.dy - rows.drift_y).values, abs=1e-9, nan_ok=True
    )
    assert rows.dy_corrected_um.values == approx(rows.dy_corrected.values / 2, nan_ok=True)


@pytest.mark.parametrize(
    ("start", "reference", "first_known"),
    [(6, "0", 20), (0, "0", 0), (0, "12", 12), (3, "12", 12), (0, "8:10", 10)],
)
def test_drift_from_a_reference_with_its_own_start(
    spiraltrack, movie, tmp_path, start, reference, first_known
):
    def box(frame, bead):
        x, y = PLACES[frame, bead] - 6
        return f"--roi={x:.0f},{y:.0f},13,13"

    options = movie, box(start, 0), "--start", start, box(int(reference.split(":")[0]), 2)
    options += "--reference", reference
    rows = read_output(spiraltrack("track", *options, "--drift=0"))
    expected = np.where(np.arange(20) < first_known, np.nan, 0)
    assert rows[rows.track_id == 1].dx_corrected.values == approx(expected, abs=0.06, nan_ok=True)
    if first_known < 20 and ":" not in reference:
        spiraltrack("track", *options, "-o", tmp_path / "raw.csv")
        later = read_output(spiraltrack("measure", "velocity", tmp_path / "raw.csv", "--drift=0"))
        assert later.dropna(subset=later.columns[-1]).frame.min() == first_known


def test_a_damaged_first_frame_gives_way_as_the_reference(spiraltrack, movie, tmp_path):
    for index, frame in enumerate(tifffile.imread(movie)):
        tifffile.imwrite(tmp_path / f"{index}.tif", frame)
    options = tmp_path, BOXES[0], "--start=4", BOXES[2], "--drift=0"
    assert "is the reference" not in spiraltrack("track", *options).stderr
    for index in range(4):
        (tmp_path / f"{index}.tif").write_bytes(b"")
    result = spiraltrack("track", *options)
    assert "frame 4 is the reference" in result.stderr.splitlines()[-1]
    rows = read_output(result).query("track_id == 1 and frame >= 4")
    assert rows.dx.values == approx(STAGE[:16, 0, 0], abs=0.06)
    assert rows.dx_corrected.values == approx(0, abs=0.06)


def test_a_lone_region_does_not_correct_itself(spiraltrack, movie):
    rows = read_output(spiraltrack("track", movie, BOXES[0], "--drift", "all"))
    assert rows.dx.notna().all() and rows.dx_corrected.isna().all()


def test_measure_finds_the_drift_that_track_does(spiraltrack, movie, tmp_path):
    spiraltrack("track", movie, *BOXES, "-o", tmp_path / "raw.csv")
    spiraltrack("track", movie, *BOXES, "--drift", "0,1", "-o", tmp_path / "corrected.csv")
    later = spiraltrack("measure", "velocity", tmp_path / "raw.csv", "--drift", "0,1")
    at_once = spiraltrack("measure", "velocity", tmp_path / "corrected.csv")
    assert "dx_corrected" in at_once.stderr and set(read_output(at_once).subject) == {"2", "3"}
    pd.testing.assert_frame_equal(read_output(later), read_output(at_once), atol=3e-4)


def test_wide_layout(spiraltrack, movie):
    options = movie, *BOXES, "--name", "a,b"
    rows = read_output(spiraltrack("track", *options))
    wide = read_output(spiraltrack("track", *options, "--layout", "wide"))
    assert wide["dy_3_a,b"].tolist() == rows[rows.track_id == 3].dy.tolist()
    assert wide.status_1.tolist() == rows[rows.track_id == 1].status.tolist()


def test_trackpy_takes_its_layout_as_it_is(spiraltrack, movie):
    trackpy = pytest.importorskip("trackpy")
    rows = read_output(spiraltrack("track", movie, *BOXES, "--layout", "trackpy"))
    assert len(trackpy.filter_stubs(rows, 20)) == 60
    drift = trackpy.compute_drift(rows[rows.particle < 3])
    assert drift.loc[19, ["x", "y"]].values == approx(STAGE[19, 0], abs=0.1)
    assert trackpy.imsd(rows, 1, 1, max_lagtime=5)[0].iloc[4] == approx(25 * 0.1825, rel=0.02)


def test_napari_and_trackmate_layouts(spiraltrack, movie):
    text = spiraltrack("track", movie, *BOXES, "--layout", "napari").stdout
    track, frame, y, x = np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1).T
    assert text.startswith("track_id,axis-0,axis-1,axis-2\n") and len(track) == 79
    assert np.stack([x, y], 1) == approx(PLACES[frame.astype(int), track.astype(int)], abs=0.06)
    spots = read_output(
        spiraltrack("track", movie, *BOXES, "--layout=trackmate", "--pixel-size=2um")
    )
    assert spots.ID.is_unique and (spots.RADIUS == 13).all()
    assert spots[["POSITION_X", "POSITION_Y"]].values == approx(2 * np.stack([x, y], 1))


@pytest.fixture(scope="module")
def beating(tmp_path_factory):
    times = np.arange(120) / 30
    moved = twitches(times, 1, 0.2, 0.3)[:, None, None] * np.array([(2, 1), (-1, 0.5), (0, -1)])
    moved = moved + np.random.default_rng(1).normal(0, 0.01, moved.shape)
    moved[50:70] = np.nan
    path = tmp_path_factory.mktemp("results") / "tracks.csv"
    return write_tracks(path, moved, times=times, name=["<b>&", "%s", "細胞"])


def ink(path):
    """Where a figure has colour; its axes and text are grey."""
    return np.ptp(np.asarray(Image.open(path).convert("RGB")), axis=2) > 40


@pytest.mark.parametrize(
    "kind",
    ["dx,dy,magnitude,score", "paths", "relative-paths", "field"]
    + ["velocity", "distance", "beats", "msd", "spectrum", "states"],
)
def test_every_kind_of_plot_shows_something(spiraltrack, beating, tmp_path, kind):
    figure = tmp_path / "figure.png"
    options = "--states", "a=0,b=21", "--size", "127,127", "--dpi", 100
    result = spiraltrack("plot", beating, "--kind", kind, *options, "-o", figure, "-q")
    assert not result.stderr
    assert ink(figure).shape == (500, 500) and ink(figure)[40:].sum() > 30


def test_lost_frames_are_a_gap_in_the_figure(spiraltrack, beating, tmp_path):
    spiraltrack("plot", beating, "--kind", "dx", "--dpi", 100, "-o", tmp_path / "dx.png")
    columns = np.flatnonzero(ink(tmp_path / "dx.png")[35:].any(axis=0))
    assert np.diff(columns).max() / np.ptp(columns) == approx(21 / 119, abs=0.01)


def test_vector_figures(spiraltrack, beating, tmp_path):
    spiraltrack("plot", beating, "--size", "127,76.2", "-o", tmp_path / "figure.SVG")
    # Without the Japanese name: cairo 1.16 itself leaks when it embeds that font.
    spiraltrack("plot", beating, "--regions", "0,1", "-o", tmp_path / "figure.pdf")
    svg = ElementTree.parse(tmp_path / "figure.SVG").getroot()
    assert svg.get("width") == "360pt" and not svg.findall(".//{*}image")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert ".svg" in spiraltrack("plot", beating, "-o", tmp_path / "figure.jpg", status=2).stderr


def test_boxes_are_drawn_where_the_regions_are(spiraltrack, movie, tmp_path):
    csv, output = tmp_path / "beads.csv", tmp_path / "boxes.tif"
    spiraltrack("track", movie, *BOXES, "-o", csv, "--save-project", tmp_path / "beads.spiraltrack")
    spiraltrack("render", movie, "--tracks", csv, "--trail", 0, "--zoom", 4, "-o", output)
    frames = tifffile.imread(output)
    assert frames.shape == (20, 384, 384, 3)
    for frame, region in (0, 0), (19, 3), HIDDEN:
        x, y = np.round((PLACES[frame, region] + 0.5) * 4).astype(int)
        across = np.flatnonzero(np.ptp(frames[frame, y, x - 40 : x + 40], axis=1) > 40)
        if (frame, region) == HIDDEN:
            assert len(across) == 0
        else:
            assert (across.min(), across.max()) == approx((40 - 26, 40 + 25), abs=1.1)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_stabilising_undoes_a_known_shift(spiraltrack, tmp_path, dtype):
    texture = Texture(3, 4, 96)
    shifts = np.array([(0, 0), (0.5, -0.25), (-7.3, 3.9), (-1.65, 0.95), (4, -2), (200, 0)])
    frames = np.array([128 + 25 * texture.at(*shift)[:70, :83] for shift in shifts])
    shifts[3] = np.nan
    frames = frames.astype(dtype) if dtype == np.float32 else record(frames, 0, dtype=dtype)
    tifffile.imwrite(tmp_path / "in.tif", frames)
    csv = write_tracks(tmp_path / "tracks.csv", shifts[:, None])
    arguments = (
        "render",
        tmp_path / "in.tif",
        "--tracks",
        csv,
        "--stabilise",
        "-o",
        tmp_path / "out.tif",
    )
    assert "without an ok position" in spiraltrack(*arguments).stderr
    still = tifffile.imread(tmp_path / "out.tif")
    assert still.dtype == dtype
    inner = (still[:5].astype(float) - frames[0])[:, 6:-8, 11:-8]
    assert np.abs(inner).max() <= (0.05 if dtype == np.float32 else 1)
    assert np.abs(still[1, 1:, :-1].astype(float) - frames[0, 1:, :-1]).max() < 4
    outside = np.nan if dtype == np.float32 else 0
    np.testing.assert_array_equal(still[2, :, :7], outside)
    np.testing.assert_array_equal(still[5], outside)
    spiraltrack(*arguments, "--whole-pixels")
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif")[2, :-4, 7:], frames[2, 4:, :-7])


def test_a_crop_follows_its_region_through_some_frames(spiraltrack, movie, tmp_path):
    csv, output = tmp_path / "beads.csv", tmp_path / "crop.tif"
    spiraltrack("track", movie, *BOXES, "--frames", "0:18:3", "-o", csv)
    spiraltrack("render", movie, "--tracks", csv, "--follow", 3, "--crop", "21,15", "-o", output)
    crops = tifffile.imread(output).astype(float)
    assert crops.shape == (7, 15, 21)
    assert np.abs(crops - (20 + 200 * beads([(10, 7)], 21)[:15])).max() < 6


def test_tracks_of_another_movie_are_refused(spiraltrack, movie, beating, tmp_path):
    result = spiraltrack("render", movie, "--tracks", beating, "-o", tmp_path / "out.tif", status=1)
    assert "another movie" in result.stderr and not list(tmp_path.iterdir())

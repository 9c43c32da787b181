"""Synthetic movies move exactly as their true tracks say."""

import numpy as np
import pytest
import tifffile
from scipy import optimize, stats
from stacks import opened
from videos import decoded_sums


@pytest.fixture
def synth(tmp_path, spiraltrack):
    def run(options, name="movie.tif", env=None):
        path = tmp_path / name
        spiraltrack("synth", "-o", path, *options.split(), env=env)
        truth = np.genfromtxt(tmp_path / f"{path.stem}-truth.csv", delimiter=",", names=True)
        return tifffile.imread(path) if path.suffix == ".tif" else opened(path).frames, truth

    return run


def shift_between(first, second, guess):
    """The shift at which the two, seen through windows that move with it, have equal phases."""
    y, x = np.indices(first.shape)
    low = np.fft.fftfreq(len(first)) ** 2
    low = np.add.outer(low, low) < 0.15**2

    def spectrum(frame, dx, dy):
        window = np.exp(-((x - 48 - dx) ** 2 + (y - 48 - dy) ** 2) / (2 * 7**2))
        steps = np.fft.fftfreq(len(frame))
        ramp = np.exp(2j * np.pi * np.add.outer(steps * dy, steps * dx))
        return (np.fft.fft2(frame * window) * ramp)[low]

    reference = spectrum(first, 0, 0)
    return optimize.least_squares(lambda d: (spectrum(second, *d) - reference).view(float), guess).x


@pytest.mark.parametrize(
    "options",
    [
        "--period=7",
        "--velocity=0.123,-1.7 --feature-size=3",
        "--motion=walk --feature-size=9",
        "--pattern=beads --spacing=15 --step=1",
        "--pattern=lattice --spacing=13.7 --feature-size=5 --velocity=-1.01,0.37",
    ],
)
def test_shifts_are_exact(synth, options):
    frames, truth = synth(f"--size=96 --frames=5 --depth=32 --noise=0 {options}")
    assert np.abs(truth["dx"]).max() > 0.1
    for frame, row in zip(frames, truth, strict=True):
        shift = np.array([row["dx"], row["dy"]])
        np.testing.assert_allclose(shift_between(frames[0], frame, shift + 0.2), shift, atol=1e-4)


def test_whole_pixel_drift_goes_right_and_down(synth):
    frames, _ = synth("--size=50x40 --frames=200 --noise=0 --velocity=3,1")
    np.testing.assert_array_equal(frames[1:, 1:, 3:], frames[:-1, :-1, :-3])


@pytest.mark.parametrize(("depth", "level"), [(8, 5), (12, 40), (16, 300), (32, 0.1)])
def test_noise_is_white_and_normal(synth, depth, level):
    options = f"--size=130x100 --frames=6 --depth={depth}"
    clean = synth(f"{options} --noise=0")[0].astype(float)
    error = (synth(f"{options} --noise={level}")[0] - clean) / level
    white = 255 if depth == 32 else 2**depth - 1
    assert (clean.mean() / white, clean.std() / white) == pytest.approx((0.5, 0.1), abs=0.015)
    assert (error.mean(), error.std()) == pytest.approx((0, 1), abs=0.015)
    assert stats.kurtosis(error, axis=None) == pytest.approx(0, abs=0.1)
    for axis in range(3):
        assert np.mean(error * np.roll(error, 1, axis)) == pytest.approx(0, abs=0.015)


def test_brownian_beads_diffuse_and_lie_where_the_truth_says(synth, tmp_path):
    regions = tmp_path / "regions.csv"
    options = f"--size=400 --frames=60 --motion=brownian --step=0.3 --regions={regions}"
    frames, truth = synth(f"{options} --depth=32 --noise=0 --fps=10")
    truth = truth.reshape(60, -1)
    for lag in (1, 4):
        steps = [truth[axis][lag::lag] - truth[axis][:-lag:lag] for axis in ("dx", "dy")]
        assert np.var(steps) == pytest.approx(0.09 * lag, rel=0.1)
    assert truth["time_s"][-1, 0] == 5.9

    boxes = np.loadtxt(regions, delimiter=",", skiprows=1)
    np.testing.assert_allclose(boxes[:, 0] + (boxes[:, 2] - 1) / 2, truth["x"][0], atol=0.5)
    y, x = np.indices((400, 400))
    errors = []
    for row in truth[-1]:
        weights = (frames[-1] - frames.min()) * (np.hypot(x - row["x"], y - row["y"]) < 12)
        errors.append(np.hypot(*((weights * [x - row["x"], y - row["y"]]).sum((1, 2)))))
        errors[-1] /= weights.sum()
    assert np.median(errors) < 1e-4


@pytest.mark.parametrize("motion", ["", "--motion=walk"])
def test_bounded_motions_stay_near(synth, motion):
    _, truth = synth(f"--size=8 --frames=20000 {motion}")
    assert 7.5 < np.abs([truth["dx"], truth["dy"]]).max() <= 8


@pytest.mark.parametrize("pattern", ["speckle", "beads"])
def test_only_the_seed_changes_the_movie(synth, pattern):
    options = f"--size=301x203 --frames=70 --depth=32 --pattern={pattern}"
    frames, _ = synth(options)
    for level in ("c", "avx2"):
        again, _ = synth(f"{options} --threads=5", env={"SPIRALTRACK_CPU": level})
        np.testing.assert_array_equal(again, frames)
    assert np.std(synth(f"{options} --seed=2")[0] - frames) > 5


@pytest.mark.parametrize("options", ["--frames=201", "--frames=402 --loop=100"])
@pytest.mark.parametrize("name", ["movie.mp4", "movie.mkv"])
def test_runs_encoded_side_by_side_join_up(synth, tmp_path, name, options):
    options += " --size=64 --threads=3 --noise=0"
    frames, _ = synth(options)
    video, truth = synth(options, name)
    assert len(decoded_sums(tmp_path / name, "null")) == len(truth)
    errors = np.abs(video - frames.astype(float)).mean(axis=(1, 2))
    assert errors.max() <= (2 if name.endswith("mp4") else 0)


@pytest.mark.parametrize("motion", ["sine", "drift", "walk"])
def test_loops_repeat_without_a_jump(synth, motion):
    frames, truth = synth(f"--size=16 --frames=500 --loop=250 --motion={motion}")
    np.testing.assert_array_equal(frames[:250], frames[250:])
    assert np.abs(np.diff([truth["dx"], truth["dy"]])).max() < 2.5


@pytest.mark.parametrize(
    "options",
    "--size=big --size=4 --size=32768 --frames=0 --depth=24 --noise=-1 --noise=nan --velocity=1 "
    "--pattern=cells --feature-size=1 --codec=none --crf=99".split(),
)
def test_bad_options(spiraltrack, tmp_path, options):
    spiraltrack("synth", "-o", tmp_path / "movie.mp4", options, status=2)
    assert not list(tmp_path.iterdir())

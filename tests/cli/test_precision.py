"""Errors beside the Cramér-Rao bound and beside OpenCV, and whether sigma tells the truth."""

import shutil
import subprocess

import numpy as np
import pytest
from precision import SCENES, against_bound, opencv_shifts, read_known_shift
from scenes import Texture, beads, record, track, track_file, wander
from scipy import special


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize(("noise", "depth"), [(1, 8), (4, 8), (16, 8), (0.25, 16), (8, 16)])
def test_errors_are_near_the_bound(spiraltrack, tmp_path, scene, noise, depth):
    result = against_bound(spiraltrack, tmp_path, scene, noise, depth)
    assert result.rms <= 1.25 * result.bound
    assert 1 / 1.5 <= result.sigma / result.rms <= 1.5
    assert abs(result.pull) <= 0.15 * result.bound + 0.0003


@pytest.mark.parametrize("angle", [0, 30, 45, 90])
@pytest.mark.parametrize("noise", [0, 1, 8])
def test_a_straight_edge_is_ambiguous_along_itself(spiraltrack, tmp_path, angle, noise):
    y, x = np.mgrid[:128, :128] - 64
    normal, path = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))]), wander(30, 2)
    across = x * normal[0] + y * normal[1]
    frames = [128 + 80 * special.erf((across - shift @ normal) / 3) for shift in path]
    tracks = track(spiraltrack, tmp_path, record(frames, noise), [(48, 48, 32, 32)])
    assert (tracks.status[1:] == "ambiguous").all()
    assert np.median(np.hypot(tracks.sigma_x, tracks.sigma_y)) > 0.5
    assert abs(tracks.error(path) @ normal).max() < 0.2
    if angle % 90 == 0:
        assert np.median(np.minimum(tracks.sigma_x, tracks.sigma_y)) < 0.1


def test_sigma_allows_for_shot_noise(spiraltrack, tmp_path):
    rng = np.random.default_rng(2)
    centres = np.stack(np.meshgrid(*[np.arange(20, 240, 24)] * 2), -1).reshape(-1, 2)
    path = wander(8, 2)
    frames = [100 + rng.poisson(2 + 900 * beads(centres + shift)) for shift in path]
    boxes = [(x - 10, y - 10, 21, 21) for x, y in centres]
    tracks = track(spiraltrack, tmp_path, np.array(frames, np.uint16), boxes)
    errors, sigmas = tracks.error(path)[1:], tracks.sigma_x[1:]
    assert 1 / 1.5 < np.sqrt(np.mean(sigmas**2) / np.mean(errors**2)) < 1.5


def encode(frames, codec, movie):
    if not shutil.which("ffmpeg"):
        pytest.skip("no ffmpeg program")
    source = ["-f", "rawvideo", "-pix_fmt", "gray", "-s", "256x256", "-i", "-"]
    command = ["ffmpeg", "-v", "error", *source, "-c:v", *codec.split(), movie]
    subprocess.run(command, input=frames.tobytes(), check=True)
    return movie


@pytest.mark.parametrize("name", ["movie.mp4", "movie.avi"])
def test_lossless_video_adds_nothing_to_sigma(spiraltrack, tmp_path, name):
    frames = record([20 + 200 * beads([(100, 100) + shift]) for shift in wander(20)], 0)
    video = track_file(
        spiraltrack, encode(frames, "libx264 -qp 0", tmp_path / name), "--roi", "90,90,21,21"
    )
    assert (video.sigma_x == track(spiraltrack, tmp_path, frames, [(90, 90, 21, 21)]).sigma_x).all()


@pytest.mark.parametrize(
    "codec",
    [
        "mjpeg -q:v 3",
        "mjpeg -q:v 8",
        "mpeg4 -q:v 4",
        "libx264 -qp 0",
        "libx264 -crf 12",
        "libx264 -crf 18",
        "libx264 -crf 28",
        "libx265 -crf 26",
    ],
)
def test_sigma_allows_for_compression(spiraltrack, tmp_path, codec):
    texture, path = Texture(1.5, 1), wander(40)
    movie = encode(
        record([128 + 30 * texture.at(*shift) for shift in path], 4), codec, tmp_path / "movie.mkv"
    )
    tracks = track_file(spiraltrack, movie, "--grid", "32", "--area", "32,32,192,192")
    tracks.check(path)
    assert (
        1 / 1.5
        < np.sqrt(np.mean(tracks.sigma_x[1:] ** 2) / np.mean(tracks.error(path)[1:] ** 2))
        < 1.5
    )


@pytest.mark.parametrize("name", ["dic-challenge-sample3", "pyidi-synthetic", "dice-integer-steps"])
def test_at_least_as_precise_as_opencv(spiraltrack, tmp_path, data, name):
    frames, truth, boxes = read_known_shift(data / "known-shift" / name)
    tracks = track(spiraltrack, tmp_path, frames, boxes)
    tracks.check(truth)
    ours = np.sqrt(np.mean(tracks.error(truth)[1:] ** 2))
    for shifts in opencv_shifts(frames, boxes, truth).values():
        # The CSV has four decimals.
        assert ours <= np.sqrt(np.mean((shifts - truth[:, None])[1:] ** 2)) + 0.00005

"""What is written, other programs read, and so do we."""

import json
import resource
import signal
import subprocess

import cv2
import numpy as np
import pytest
import tifffile
from stacks import noise, opened
from videos import ffmpeg, scene


@pytest.fixture
def convert(tmp_path, spiraltrack):
    def run(frames, name, *options, status=0):
        tifffile.imwrite(tmp_path / "in.tif", frames, photometric="minisblack")
        spiraltrack("filter", tmp_path / "in.tif", *options, "-o", tmp_path / name, status=status)
        return tmp_path / name

    return run


@pytest.mark.parametrize("shape", [(3, 7, 9), (2, 5, 128)])
@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_tiff_has_imagej_metadata_and_a_directory_a_page(convert, dtype, shape):
    frames = noise(shape, dtype)
    path = convert(frames, "out.TIF", "--pixel-size=160nm", "--interval=5min")
    with tifffile.TiffFile(path) as file:
        assert file.series[0].axes == "TYX"
        assert (file.imagej_metadata["unit"], file.imagej_metadata["finterval"]) == ("micron", 300)
        assert file.pages[0].resolution == (6.25, 6.25)
    np.testing.assert_array_equal(cv2.imreadmulti(str(path), flags=cv2.IMREAD_UNCHANGED)[1], frames)


def test_a_playback_rate_stays_one(convert, spiraltrack, tmp_path):
    video = convert(scene(3), "video.mkv", "--fps=50")
    spiraltrack("filter", video, "-o", tmp_path / "again.tif")
    info = opened(tmp_path / "again.tif").info
    assert (info["interval_s"], info["time_source"]) == (0.02, "playback")


@pytest.mark.parametrize("shape", [(5, 3, 2), (5, 67, 81)])
@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("name", ["out.mkv", "out.avi"])
def test_lossless_video(convert, name, dtype, shape):
    frames = noise(shape, dtype)
    path = convert(frames, name)
    np.testing.assert_array_equal(opened(path).frames, frames)
    layout = "gray" if dtype == "u1" else "gray16le"
    assert ffmpeg("-i", path, "-f", "rawvideo", "-pix_fmt", layout, "-") == frames.tobytes()


@pytest.mark.parametrize(("width", "layout"), [(96, "yuvj420p"), (95, "yuvj444p")])
def test_mp4_keeps_size_and_range(convert, width, layout):
    frames = scene(205, width)
    frames[:, :16], frames[:, -16:] = 0, 255
    path = convert(frames, "out: 5%d.mp4", "--fps=30000/1001")
    movie = opened(path)
    assert movie.info["interval_s"] == pytest.approx(1001 / 30000)
    assert np.abs(movie.frames - frames.astype(float)).mean() < 2.5
    assert (np.median(movie.frames[:, :8]), np.median(movie.frames[:, -8:])) == (0, 255)
    command = "ffprobe -v error -show_entries stream=codec_name,pix_fmt:frame=key_frame -of json"
    probe = json.loads(subprocess.check_output([*command.split(), path]))
    assert (probe["streams"][0]["codec_name"], probe["streams"][0]["pix_fmt"]) == ("h264", layout)
    assert [i for i, frame in enumerate(probe["frames"]) if frame["key_frame"]] == [0, 100, 200]


@pytest.mark.parametrize("name", ["out.mov", "out.webm", "out.ts", "out.y4m", "out.gif"])
def test_other_videos(convert, name):
    frames = scene(6)
    assert np.abs(opened(convert(frames, name)).frames - frames.astype(float)).mean() < 3


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("name", ["out.tif", "out.png", "out.mkv"])
def test_colour_is_kept_exactly(tmp_path, spiraltrack, name, dtype):
    picture = noise((1, 9, 11, 3), dtype)
    tifffile.imwrite(tmp_path / "in.tif", picture, photometric="rgb")
    spiraltrack("filter", tmp_path / "in.tif", "--colour", "-o", tmp_path / name)
    for channel in range(3):
        frames = opened(tmp_path / name, "--channel", channel).frames
        np.testing.assert_array_equal(frames, picture[..., channel])


@pytest.mark.parametrize("name", ["out.mp4", "out.jpg"])
def test_players_show_the_right_colours(tmp_path, spiraltrack, name):
    colours = np.array([[255, 0, 0], [20, 200, 90], [0, 0, 0], [255, 255, 255]], "u1")
    tifffile.imwrite(tmp_path / "in.tif", np.tile(colours.repeat(16, 0), (16, 1, 1)))
    spiraltrack("filter", tmp_path / "in.tif", "--colour", "-o", tmp_path / name)
    shown = ffmpeg("-i", tmp_path / name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    shown = np.frombuffer(shown, "u1").reshape(16, 64, 3)[8, 8::16]
    np.testing.assert_allclose(shown.astype(int), colours, atol=4)


def test_deep_samples_fill_the_range_of_an_8_bit_file(convert):
    frames = scene(2, bits=12)
    low, high = frames[0].min(), frames[0].max()
    expected = np.clip((frames - float(low)) * 255 / (high - low), 0, 255)
    picture = cv2.imread(str(convert(frames, "out.bmp").with_name("out_0001.bmp")), 0)
    np.testing.assert_allclose(picture, expected[1], atol=0.51)


@pytest.mark.parametrize(("name", "dtype"), [("png", "u1"), ("png", "u2"), ("jpg", "u1")])
def test_pictures(convert, tmp_path, name, dtype):
    frames = scene(3, 33, 21, 8 * int(dtype[1]))
    convert(frames[:1], f"one.{name}")
    convert(frames, f"many.{name}")
    paths = [*sorted(tmp_path.glob("many*")), tmp_path / f"one.{name}"]
    assert [path.stem for path in paths[:-1]] == ["many_0000", "many_0001", "many_0002"]
    for path, frame in zip(paths, [*frames, frames[0]], strict=True):
        picture = cv2.imread(str(path), cv2.IMREAD_ANYDEPTH)
        assert np.abs(picture - frame.astype(float)).mean() <= (3 if name == "jpg" else 0)


def test_a_series_harms_no_input_or_earlier_series(convert, tmp_path, spiraltrack):
    convert(scene(3), "a.png")
    paths = sorted(tmp_path.glob("a_*"))
    before = [path.read_bytes() for path in paths]
    convert(255 - scene(2), "a.png", status=1)
    spiraltrack("filter", *paths, "-o", tmp_path / "a.png", status=1)
    assert [path.read_bytes() for path in paths] == before


@pytest.mark.parametrize("name", ["out", "out.csv", "out.m3u8", "out.wav"])
def test_unknown_kinds_leave_nothing(convert, tmp_path, name):
    convert(scene(2), name, status=2)
    assert [path.name for path in tmp_path.iterdir()] == ["in.tif"]


@pytest.mark.parametrize("name", ["full.tif", "full.mp4", "full.mkv", "full.png"])
def test_a_full_disk(tmp_path, spiraltrack, name):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))

    options = ["--size=64", "--noise=30", "-o", tmp_path / name]
    result = spiraltrack("synth", *options, status=1, preexec_fn=limit_file_size)
    assert f"{name}”: File too large" in result.stderr
    assert not list(tmp_path.iterdir())

"""Folders and lists of images."""

import json

import cv2
import numpy as np
import pytest
import tifffile
from stacks import luminance, noise, opened, refused
from videos import read


def save(folder, names, frames):
    for name, frame in zip(names, frames, strict=True):
        cv2.imencode(name[name.rindex(".") :].lower(), frame)[1].tofile(folder / name)
    return [folder / name for name in names]


@pytest.mark.parametrize("extension", ["tif", "TIFF", "png", "BMP"])
def test_natural_order_in_any_case_without_strays(tmp_path, extension):
    frames = noise((6, 9, 11), "u1")
    stems = ["é 5%d:0", "é 5%D:2", "é 5%d:03", "é 5%d:10", "é 5%D:100", "é 5%d:" + "9" * 30]
    save(tmp_path, [f"{stem}.{extension}" for stem in stems], frames)
    for stray in ("Thumbs.db", f"._{stems[1]}.{extension}", ".DS_Store", "notes.txt"):
        (tmp_path / stray).write_bytes(b"stray")
    (tmp_path / "old.tif").mkdir()
    np.testing.assert_array_equal(opened(tmp_path).frames, frames)
    np.testing.assert_array_equal(opened(*sorted(tmp_path.iterdir())).frames, frames)


def test_colour_and_depth(tmp_path):
    frames = noise((3, 9, 11, 3), "u2")
    save(tmp_path, ["0.png", "1.tif", "2.png"], frames[..., ::-1])
    np.testing.assert_allclose(opened(tmp_path).frames, luminance(frames), atol=1)
    np.testing.assert_array_equal(opened(tmp_path, "--channel=0").frames, frames[..., 0])


def test_jpeg(tmp_path):
    paths = save(tmp_path, ["a1.jpg", "a2.JPEG"], noise((2, 16, 24), "u1"))
    expected = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    np.testing.assert_allclose(opened(tmp_path).frames.astype(int), expected, atol=1)


def test_copies_and_plots_are_left_out(tmp_path):
    frames = noise((4, 9, 11), "u1")
    save(tmp_path, [f"f{i}.tif" for i in range(4)], frames)
    save(tmp_path, [*(f"f{i}.jpg" for i in range(4)), "plot.png"], noise((5, 20, 20), "u1"))
    movie = opened(tmp_path)
    np.testing.assert_array_equal(movie.frames, frames)
    assert "plot.png" in movie.messages
    assert "f0.jpg" in movie.messages


@pytest.mark.parametrize(
    ("odd", "words"), [(noise((9, 12), "u1"), "12×9"), (noise((9, 11), "u2"), "16 bits")]
)
@pytest.mark.parametrize("extension", ["tif", "png"])
def test_a_frame_of_another_size_is_named(tmp_path, extension, odd, words):
    save(tmp_path, [f"f{i}.{extension}" for i in range(3)], [*noise((2, 9, 11), "u1"), odd])
    message = refused(tmp_path)
    assert f"f2.{extension}" in message
    assert words in message


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_damaged_files_keep_their_places(tmp_path, extension):
    paths = save(tmp_path, [f"f{i}.{extension}" for i in range(5)], noise((5, 30, 40), "u1"))
    sound = read(tmp_path).sums
    paths[0].write_bytes(b"")
    paths[3].write_bytes(paths[3].read_bytes()[:600])
    reading = read(tmp_path)
    assert reading.damaged == [0, 3]
    assert reading.sums[4] == sound[4]


@pytest.mark.parametrize(
    "pattern",
    [
        "cells_t{t:03}_z{z:03}_c{c:03}.tif",
        "Series1_ch{c:02}_Z{z}_t{t}.png",
        "c{c}z{z}t{t}.tif",
        "run_w{c}{name}_z{z}_t{t}.TIF",
        "{name}_{t}_z{z}.tif",
        "img_{t:09}_{name}_{z:03}.tif",
        "img_channel{c:03}_position000_time{t:09}_z{z:03}.tif",
    ],
)
@pytest.mark.parametrize("channels", [("DAPI", "GFP"), ("Cy3", "Cy5"), ("Cy5", "mCherry")])
def test_channels_and_slices_in_the_names(tmp_path, pattern, channels):
    planes = noise((11, 2, 2, 9, 11), "u1")
    names = [pattern.format(t=t, z=z, c=c, name=channels[c]) for t, z, c in np.ndindex(11, 2, 2)]
    save(tmp_path, names, planes.reshape(-1, 9, 11))
    movie = opened(tmp_path, "--channel=1", "--slice=1")
    np.testing.assert_array_equal(movie.frames, planes[:, 1, 1])


@pytest.mark.parametrize(
    "pattern",
    ["z{0}.tif", "s{0}.tif", "c{0}.tif", "f{0}_z{1}.tif", "day{2}_{0}.tif", "h{2}_{3}.tif"],
)
def test_numbers_that_only_count_frames(tmp_path, pattern):
    frames = noise((12, 9, 11), "u1")
    save(tmp_path, [pattern.format(i, 70 - i, i // 4, i % 4) for i in range(12)], frames)
    np.testing.assert_array_equal(opened(tmp_path).frames, frames)


def test_a_gap_in_the_numbers_is_named(tmp_path):
    paths = save(tmp_path, [f"f{i}.tif" for i in range(7, 13)], noise((6, 9, 11), "u1"))
    assert "skip" not in opened(tmp_path).messages
    paths[2].unlink()
    assert f"skip before “{paths[3]}”" in opened(tmp_path).messages


def test_micromanager_times_beside_single_images(tmp_path):
    names = [f"img_channel000_position000_time{t:09}_z000.tif" for t in range(3)]
    save(tmp_path, names, noise((3, 9, 11), "u2"))
    notes = {"Summary": {"Prefix": "}"}}
    for name, time in zip(names, (20, 120, 270), strict=True):
        note = {"ElapsedTime-ms": time, "PixelSizeUm": 0.3, "FileName": f"Default/{name}"}
        notes[f"Metadata-Default/{name}"] = note
    (tmp_path / "metadata.txt").write_text(json.dumps(notes, indent=2))
    assert opened(tmp_path).info["pixel_size_um"] == 0.3
    assert [frame.time for frame in read(tmp_path).frames] == pytest.approx([0, 0.1, 0.25])


def test_stacks_are_joined_only_when_listed(tmp_path):
    frames = noise((15, 9, 11), "u1")
    paths = [tmp_path / f"part{number}.tif" for number in (1, 2, 10)]
    for path, part in zip(paths, frames.reshape(3, 5, 9, 11), strict=True):
        tifffile.imwrite(path, part)
    assert "several movies" in refused(tmp_path)
    np.testing.assert_array_equal(opened(*sorted(paths)).frames, frames)
    np.testing.assert_array_equal(opened(tmp_path, "--slice=2").frames, frames[2::5])
    tifffile.imwrite(tmp_path / "average.tif", frames[0])
    assert "part1.tif” is a stack" in refused(tmp_path)


def test_a_file_for_each_time_point(tmp_path):
    planes = noise((5, 3, 2, 9, 11), "u2")
    for time, stack in enumerate(planes):
        tifffile.imwrite(tmp_path / f"t{time}.tif", stack, imagej=True, metadata={"axes": "ZCYX"})
    movie = opened(tmp_path, "--channel=1", "--slice=max")
    np.testing.assert_array_equal(movie.frames, planes[:, :, 1].max(axis=1))


def test_single_ome_files_keep_their_times(tmp_path):
    for index, time in enumerate((3, 4, 6.5)):
        metadata = {"axes": "YX", "Plane": {"DeltaT": [time]}}
        tifffile.imwrite(tmp_path / f"f{index}.ome.tif", noise((9, 11), "u1"), metadata=metadata)
    assert [frame.time for frame in read(tmp_path).frames] == [0, 1, 3.5]


def test_nothing_to_read(tmp_path):
    assert "holds no TIFF" in refused(tmp_path)
    (tmp_path / "a.png").write_bytes(b"no picture")
    assert "a.png" in refused(tmp_path)


@pytest.mark.parametrize(
    ("folder", "size"),
    [
        ("footage/micropillars", None),
        ("footage/traction-beads", 0.1),
        ("known-shift/dic-challenge-sample3", None),
        ("known-shift/dice-integer-steps", None),
        ("known-shift/dice-mechanism", None),
    ],
)
def test_public_folders(data, folder, size):
    paths = sorted(data.glob(f"{folder}/*.[tT][iI][fF]"))
    movie = opened(data / folder)
    np.testing.assert_array_equal(movie.frames, [tifffile.imread(path) for path in paths])
    assert (movie.info["pixel_size_um"], movie.info["interval_s"]) == (size, None)

"""Damage marks the frames that it spoils, and every other frame keeps its number and pixels."""

import numpy as np
import pytest
from videos import X264, X265, encode, overwrite, packets, read, scene

NOISE = np.random.default_rng(0).bytes(100000)


def assert_only_damaged_frames_differ(path, truth):
    reading = read(path, "--threads=1")
    assert len(reading.frames) == len(truth)
    assert all(frame.damaged or frame.md5 == truth[frame.index] for frame in reading.frames)
    assert "damaged frames" in reading.warnings
    assert read(path, "--threads=4", "--budget=200").frames == reading.frames
    assert read(path, "--threads=4", "--batch=5").frames == reading.frames
    assert read(path, "--step=7").damaged == [i for i in reading.damaged if i % 7 == 0]
    assert read(path, "--first=-1", "--last=0", "--step=-1").damaged == reading.damaged[::-1]
    return reading.damaged


@pytest.mark.parametrize(
    ("name", "options", "packet", "expected"),
    [
        ("p.mp4", "-c:v libx264 -pix_fmt yuv420p -g 10 -bf 0 -sc_threshold 0", 13, range(13, 20)),
        # Packet 11 is frame 14, on which frames 11 to 13 depend too.
        ("b.mp4", X264, 11, range(11, 20)),
        ("key.mp4", X264, 20, range(20, 30)),
        ("first.mp4", X264, 0, range(10)),
        ("mjpeg.avi", "-c:v mjpeg -q 2", 13, [13]),
        ("png.mov", "-c:v png", 13, [13]),
        ("ffv1.avi", "-c:v ffv1 -level 3 -g 12", 13, range(13, 24)),
    ],
)
def test_damage_inside_a_packet(tmp_path, name, options, packet, expected):
    path = encode(tmp_path / name, scene(40, 192, 128), options)
    truth, place = read(path).sums, packets(path)[packet]
    overwrite(path, place["pos"] + place["size"] // 2, (bytes(8) + NOISE)[: place["size"] // 3])
    assert assert_only_damaged_frames_differ(path, truth) == list(expected)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("open-gop.mp4", X264 + ":open-gop=1"),
        ("hevc.mp4", X265),
        ("h264.avi", X264),
        ("mpeg4.avi", "-c:v mpeg4 -g 9 -bf 2 -q 2"),
        ("h264.ts", X264),
    ],
)
@pytest.mark.parametrize("packet", [1, 10, 12])
def test_a_ruined_packet(tmp_path, name, options, packet):
    path = encode(tmp_path / name, scene(40, 192, 128), options)
    truth, place = read(path).sums, packets(path)[packet]
    overwrite(path, place["pos"], NOISE[: place["size"]])
    assert max(assert_only_damaged_frames_differ(path, truth)) < 30


@pytest.mark.parametrize(
    ("name", "options"), [("a.avi", "-c:v mjpeg"), ("a.mkv", X264 + " -cluster_size_limit 1")]
)
def test_damage_between_packets(tmp_path, name, options):
    path = encode(tmp_path / name, scene(40, 192, 128), options)
    truth, place = read(path).sums, packets(path)[20]
    overwrite(path, place["pos"] - (8 if name == "a.avi" else 3), bytes(place["size"]))
    damaged = assert_only_damaged_frames_differ(path, truth)
    assert 20 in damaged and set(damaged) <= set(range(20, 30))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", X264 + " -movflags faststart"),
        ("a.mkv", X264),
        ("raw.avi", "-c:v rawvideo"),
        ("ffv1.avi", "-c:v ffv1"),
        ("changes-only.avi", "-c:v zmbv -pix_fmt bgr0"),
    ],
)
def test_a_file_cut_short_gives_the_frames_that_it_has(tmp_path, name, options):
    path = encode(tmp_path / name, scene(40), options)
    truth, place = read(path).sums, packets(path)[26]
    path.write_bytes(path.read_bytes()[: place["pos"] + place["size"] // 2])
    reading = read(path, "--threads=4")
    assert "cut short" in reading.warnings
    assert reading.sums[:25] == truth[:25]
    assert all(frame.damaged or frame.md5 == truth[frame.index] for frame in reading.frames)
    assert read(path, "--first=24").sums[0] == truth[24]


def test_frames_of_another_size_are_unreadable(tmp_path):
    parts = [encode(tmp_path / f"{size}.h264", scene(10, size), X264) for size in (96, 64)]
    (tmp_path / "both.h264").write_bytes(b"".join(part.read_bytes() for part in parts))
    reading = read(tmp_path / "both.h264")
    assert reading.damaged == list(range(10, 20))
    assert "64×64" in reading.warnings


def test_frames_held_back_before_a_damaged_keyframe_survive(tmp_path):
    path = encode(tmp_path / "a.mp4", scene(40, 192, 128), X265 + ":open-gop=0")
    truth, place = read(path).sums, packets(path)[20]
    overwrite(path, place["pos"] + 6, NOISE[: place["size"] - 6])
    assert assert_only_damaged_frames_differ(path, truth) == list(range(20, 30))

"""Frames delivered to a GPU, by NVDEC or through pinned memory, equal those on the host."""

import numpy as np
import pytest
import tifffile
from videos import X264, X265, encode, ffmpeg, overwrite, read, scene

ONLY_NVDEC = {"SPIRALTRACK_NVDEC": "only"}
BACKWARDS = ["--first=-1", "--last=0", "--step=-3"]


def nvdec_frames(path, *options):
    on_gpu = read(path, "--gpu", "--threads=2", "--batch=16", *options, env=ONLY_NVDEC)
    assert on_gpu.frames == read(path, *options).frames
    return on_gpu.summary["nvdec_frames"]


def test_stacks(gpu, tmp_path):
    frames = np.repeat(scene(10, width=93, bits=16), 3, axis=0)
    frames[2::3, -1, -1] ^= 256
    tifffile.imwrite(tmp_path / "a.tif", frames)
    assert nvdec_frames(tmp_path / "a.tif") == 0


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_nvdec_with_and_without_damage(gpu, spiraltrack, tmp_path, codec):
    path = tmp_path / "a.mp4"
    spiraltrack("synth", "-o", path, "--size", "200x170", "--frames", 600, "--codec", codec)
    assert nvdec_frames(path) == 600
    assert nvdec_frames(path, *BACKWARDS) == 200
    overwrite(path, path.stat().st_size // 2, bytes(20000))
    assert read(path).damaged
    assert 0 < nvdec_frames(path) < 600


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (X264 + ":open-gop=1", 40),
        (X265.replace("420p", "420p10le"), 40),
        ("-c:v libx264 -pix_fmt gray", 0),
        ("-c:v libx264 -pix_fmt yuv420p -qp 0", 0),
    ],
)
def test_nvdec_takes_only_what_it_decodes_exactly(gpu, tmp_path, options, expected):
    upright = encode(tmp_path / "a.mp4", scene(40, 200, 170), options)
    ffmpeg("-i", upright, "-c", "copy", "-metadata:s:v", "rotate=90", tmp_path / "turned.mp4")
    assert nvdec_frames(tmp_path / "turned.mp4") == expected

"""Makes test videos with the ffmpeg program, and reads them through the project's reader."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from conftest import PROGRAM
from scipy import ndimage

READ_FRAMES = shutil.which("read-frames") or Path(PROGRAM).parents[2] / "tests/bench/read-frames"

X264 = "-c:v libx264 -pix_fmt yuv420p -x264-params scenecut=0:b-adapt=0:bframes=3:keyint=10"
X265 = "-c:v libx265 -pix_fmt yuv420p -x265-params log-level=none:keyint=10:b-adapt=0:scenecut=0"


class Frame(NamedTuple):
    index: int
    time: float | None
    damaged: bool
    repeated: bool
    md5: str


class Reading(NamedTuple):
    frames: list[Frame]
    summary: dict
    warnings: str

    @property
    def sums(self):
        return [frame.md5 for frame in self.frames]

    @property
    def damaged(self):
        return [frame.index for frame in self.frames if frame.damaged]


def read(path, *options, env=None):
    result = subprocess.run(
        [READ_FRAMES, "--list", *map(str, options), "--", path],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, **(env or {})},
        timeout=120,
    )
    assert result.returncode == 0, result.stderr
    *lines, summary = result.stdout.splitlines()
    frames = [
        Frame(
            int(index), None if "nan" in time else float(time), damaged == "1", repeated == "1", md5
        )
        for index, time, damaged, repeated, md5 in map(str.split, lines)
    ]
    return Reading(frames, json.loads(summary), result.stderr)


def sums(frames):
    return [hashlib.md5(np.ascontiguousarray(frame)).hexdigest() for frame in frames]


def scene(count=48, width=96, height=64, bits=8, seed=0):
    """Drifting speckle with noise, so that every frame differs and costs bits."""
    rng = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(rng.normal(size=(height + count, width + count)), 2)
    frames = np.stack([field[i // 2 : i // 2 + height, i : i + width] for i in range(count)])
    frames = 0.5 + 0.15 * frames / field.std() + rng.normal(0, 0.01, frames.shape)
    return (frames.clip(0, 1) * (2**bits - 1)).astype(np.uint8 if bits == 8 else np.uint16)


def ffmpeg(*arguments, data=None):
    if not shutil.which("ffmpeg"):
        pytest.skip("the ffmpeg program is absent")
    command = ["ffmpeg", "-v", "error", "-y", *map(str, arguments)]
    result = subprocess.run(command, input=data, capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def encode(path, frames, options, given="gray", rate=25):
    size = f"{frames.shape[2]}x{frames.shape[1]}"
    source = ["-f", "rawvideo", "-pix_fmt", given, "-s", size, "-r", rate, "-i", "-"]
    ffmpeg(*source, *options.split(), f"file:{path}", data=frames.tobytes())
    return path


def decoded_sums(path, filters="extractplanes=y"):
    """The luma that FFmpeg gives when it decodes from start to end."""
    table = ffmpeg("-i", path, "-vf", filters, "-vsync", "passthrough", "-f", "framemd5", "-")
    return [line.split()[-1] for line in table.decode().splitlines() if not line.startswith("#")]


def packets(path):
    """Each packet's pts, pos and size, in decoding order."""
    command = "ffprobe -v error -select_streams v -show_entries packet=pts,pos,size -of json"
    listing = json.loads(subprocess.check_output([*command.split(), path]))["packets"]
    return [{key: int(item.get(key, -1)) for key in ("pts", "pos", "size")} for item in listing]


def overwrite(path, position, data):
    with open(path, "r+b") as file:
        file.seek(position)
        file.write(data)

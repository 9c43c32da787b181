"""Times the window on 5 GB stacks, and with many regions over many frames.

python3 tests/bench/window.py [--frames 100000]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tifffile

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "ui"))
from driver import PROGRAM, desktop  # noqa: E402

BUILD = PROGRAM.parents[1]
REGIONS, BYTES_PER_ROW = 512, 16
MICRO_MANAGER_TAG = 51123
STACKS = [("TIFF", 10_000, 512), ("TIFF", 160, 4096), ("NDTiff", 100_000, 160)]  # 5 GB each
COLUMNS = ["ms", "redraw_ms", "max_redraw_ms", "stall_ms", "wall_stall_ms", "peak_mb"]


def spiraltrack(*arguments):
    subprocess.run([BUILD / "src/cli/spiraltrack", *map(str, arguments), "--quiet"], check=True)


def time_window(name, path):
    env = {"GSETTINGS_SCHEMA_DIR": str(PROGRAM.parent), "XDG_STATE_HOME": str(path.parent)}
    output = subprocess.check_output(
        [BUILD / "tests/bench/time-window", path], env=os.environ | env
    )
    for phase in map(json.loads, output.splitlines()):
        print(f"{name:24}{phase['phase']:8}" + "".join(f"{phase[key]:16}" for key in COLUMNS))


def make_stack(path, kind, pages, side):
    """Each directory lies beside its pixels, as a camera writes them, and none is cached."""
    frame = np.random.default_rng(0).integers(100, 200, (side, side), "u2")
    devices = {f"Camera-Property {i}": "Off" for i in range(100)}
    with tifffile.TiffWriter(path, bigtiff=True) as file:
        for i in range(pages):
            note = json.dumps(devices | {"ElapsedTime-ms": i, "Axes": {"time": i}})
            tags = [(MICRO_MANAGER_TAG, "s", 0, note, False)] if kind == "NDTiff" else []
            file.write(frame, metadata=None, extratags=tags)
    with open(path) as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def make_project(folder, frames):
    """Small regions and a short search, since the tracker is not what is timed."""
    movie, project = folder / "long.mp4", folder / "long.spiraltrack"
    spiraltrack("synth", "-o", movie, "--size", "384x192", "--frames", frames, "--loop", 200)
    regions = [
        {"x": 16 + 11 * (index % 32), "y": 8 + 11 * (index // 32), "width": 11, "height": 11}
        for index in range(REGIONS)
    ]
    contents = {"movie": [movie.name], "settings": {"radius": "4"}, "regions": regions}
    project.write_text(json.dumps({"format": "spiraltrack-project", "version": 1, **contents}))
    return project


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, desktop(name):
        folder = Path(name)
        print(" " * 32 + "".join(f"{key:>16}" for key in COLUMNS))
        for kind, pages, side in STACKS:
            stack = make_stack(folder / "stack.tif", kind, pages, side)
            time_window(f"{kind}, {pages} of {side}²", stack)
            stack.unlink()
        time_window(f"{REGIONS} × {options.frames}", make_project(folder, options.frames))
        print(f"The track table takes {REGIONS * options.frames * BYTES_PER_ROW >> 20} MB.")


if __name__ == "__main__":
    main()

"""Times opening and reading long stacks and folders, beside tifffile, and prints a table.

    python3 tests/bench/opening.py build [--frames N] [--large]

Each kind is made at two lengths, a tenth of --frames and all of it, in the temporary folder.
--large adds stacks of 0.5 and 5 GB. All but the last column are processor times, with the files
in the cache.
"""

import argparse
import json
import logging
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

FRAME = np.random.default_rng(0).integers(100, 200, (32, 32), "u1")


def repeated(frames, frame=FRAME):
    return np.broadcast_to(frame, (frames, *frame.shape))


def pages(path, frames):
    tifffile.imwrite(path, repeated(frames), compression="zlib", metadata=None)


def imagej(path, frames):
    tifffile.imwrite(path, repeated(frames), imagej=True, metadata={"axes": "TYX"})


def ome(path, frames):
    metadata = {"axes": "TYX", "Plane": {"DeltaT": list(range(frames))}}
    tifffile.imwrite(path, repeated(frames), ome=True, metadata=metadata)


def ndtiff(path, frames):
    devices = json.dumps({f"Camera-Property {i}": "Off" for i in range(100)})[:-1]
    with tifffile.TiffWriter(path) as file:
        for i in range(frames):
            note = f'{devices}, "ElapsedTime-ms": {i}, "Axes": {{"time": {i}}}}}'
            file.write(FRAME, metadata=None, extratags=[(51123, "s", 0, note, False)])


def folder(path, frames):
    tifffile.imwrite(path, FRAME)
    content = path.read_bytes()
    path.unlink()
    path.mkdir()
    for i in range(frames):
        (path / f"frame{i}.tif").write_bytes(content)


def bigtiff(path, frames):
    frame = np.zeros((512, 512), "u2")
    with tifffile.TiffWriter(path, bigtiff=True) as file:
        for _ in range(frames):
            file.write(frame, metadata=None)


def measure(*command):
    """Processor seconds and peak megabytes."""
    command = ["/usr/bin/time", "-f", "%U %S %M", *command]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    user, system, kilobytes = map(float, result.stderr.split()[-3:])
    return user + system, kilobytes / 1024


def uncached_s(program, path):
    """Wall time to open, straight from the disk."""
    if path.is_dir():
        return "–"
    with open(path) as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return json.loads(subprocess.check_output([program, "--last=0", path]))["open_s"]


def peer_open_s(path):
    start = time.process_time()
    if path.is_dir():
        tifffile.TiffSequence(str(path / "*.tif"))
    else:
        with tifffile.TiffFile(path) as file:
            assert file.series
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--large", action="store_true")
    arguments = parser.parse_args()
    logging.getLogger("tifffile").disabled = True
    program = arguments.build / "tests/bench/read-frames"
    kinds = [(make, arguments.frames) for make in (pages, imagej, ome, ndtiff, folder)]
    print("| Kind | Frames | First frame, s | tifffile opens, s | All frames, s | MB | Cold, s |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "movie.tif"
        for make, most in kinds + [(bigtiff, 10_000)] * arguments.large:
            for frames in (most // 10, most):
                make(path, frames)
                first_s, _ = measure(program, "--last=0", path)
                all_s, megabytes = measure(program, path)
                print(
                    f"| {make.__name__} | {frames:,} | {first_s:.2f} | {peer_open_s(path):.2f} "
                    f"| {all_s:.2f} | {megabytes:.0f} | {uncached_s(program, path)} |",
                    flush=True,
                )
                shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    main()

"""Times placement beside OpenCV and the table reader beside pandas, each on one core.

Usage: python3 tests/bench/regions.py
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pandas
import tifffile
from programs import run

ROWS = 2_000_000


def ours(*arguments):
    return min(float(run("time-regions", *arguments).stdout) for _ in range(3))


def peer(job):
    times = []
    for _ in range(3):
        start = time.process_time()
        job()
        times.append(time.process_time() - start)
    return min(times)


def report(case, seconds, peer_name="", peer_seconds=None):
    beside = f"{peer_name} {peer_seconds * 1e3:.1f} ms" if peer_name else ""
    print(f"{case:34} {seconds * 1e3:8.2f} ms   {beside}")


def time_pictures(path, random):
    for side in (512, 4096):
        spots = (random.random((side, side)) < 0.002).astype(np.float32)
        beads = 30 + 2000 * cv2.GaussianBlur(spots, (0, 0), 1.8) + random.normal(0, 3, spots.shape)
        picture = beads.clip(0, 255).astype(np.uint8)
        tifffile.imwrite(path, picture)
        corners = peer(partial(cv2.goodFeaturesToTrack, picture, 200, 0.05, 9, blockSize=9))
        report(f"200 regions on {side}²", ours("place", path, 200), "goodFeaturesToTrack", corners)
    for side in (32, 128, 512):
        report(f"judging a region of {side}²", ours("judge", path, side))


def time_table(path, random):
    block = "".join(
        f"{row},17,0.708333,{','.join(f'{value:.4f}' for value in values)},ok,0\n"
        for row, values in enumerate(random.random((1000, 7)) * [512, 512, -9, 9, 1, 0.1, 0.1])
    )
    header = "track_id,frame,time_s,x,y,dx,dy,score,sigma_x,sigma_y,status,repeated\n"
    path.write_text(header + block * (ROWS // 1000))
    theirs = peer(partial(pandas.read_csv, path))
    report(f"reading {ROWS:,} rows", ours("table", path, ROWS), "pandas.read_csv", theirs)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        time_pictures(Path(folder) / "beads.tif", np.random.default_rng(0))
        time_table(Path(folder) / "tracks.csv", np.random.default_rng(0))

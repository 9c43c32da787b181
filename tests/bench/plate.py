"""Times `batch` on 200 short movies, beside OpenCV's bare search on the same cores.

python3 tests/bench/plate.py [PROGRAM]
"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import tifffile

MOVIES, FRAMES, SIDE, BOX, RADIUS = 200, 50, 256, 32, 16
CORNERS = [(x, y) for y in range(48, 176, 32) for x in range(48, 176, 32)]


def write_movie(path, number):
    """The same scene in every movie, placed differently and creeping right."""
    random = np.random.default_rng(number)
    scene = cv2.GaussianBlur(np.random.default_rng(0).normal(size=(320, 320)), (0, 0), 1.5)
    left, top = random.integers(16, 28, 2)
    frames = [scene[top : top + SIDE, left - t // 10 :][:, :SIDE] for t in range(FRAMES)]
    noise = 2 * random.standard_normal((FRAMES, SIDE, SIDE), np.float32)
    tifffile.imwrite(path, (128 + 150 * np.array(frames) + noise).clip(0, 255).astype(np.uint8))


def search_with_opencv(path):
    cv2.setNumThreads(1)
    movie = tifffile.imread(path)
    for x, y in CORNERS:
        template = movie[0, y : y + BOX, x : x + BOX]
        for frame in movie:
            window = frame[y - RADIUS : y + BOX + RADIUS - 1, x - RADIUS : x + BOX + RADIUS - 1]
            cv2.minMaxLoc(cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED))


def timed(title, job):
    def processor_time():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, processor = time.perf_counter(), processor_time()
    job()
    wall, processor = time.perf_counter() - wall, processor_time() - processor
    print(f"{title:40} {wall:6.2f} s wall {processor:6.2f} s of processor")


def check(folder):
    results = list(folder.glob("well*.csv"))
    assert len(results) == MOVIES
    for path in results:
        for row in csv.DictReader(path.read_text().splitlines()):
            assert row["status"] == "ok" and abs(float(row["dx"]) - int(row["frame"]) // 10) < 0.1


def main(program, folder):
    movies = [folder / f"well{number}.tif" for number in range(MOVIES)]
    for number, movie in enumerate(movies):
        write_movie(movie, number)
    os.sync()
    boxes = [f"--roi={x},{y},{BOX},{BOX}" for x, y in CORNERS]
    project = folder / "plate.spiraltrack"

    def run(*words):
        subprocess.run([program, *words, "--quiet"], check=True)

    def opencv():
        with ProcessPoolExecutor() as pool:
            list(pool.map(search_with_opencv, movies))

    run("track", movies[0], *boxes, "--save-project", project, "-o", os.devnull)
    timed("OpenCV, search alone", opencv)
    timed("batch --roi", lambda: run("batch", *movies, *boxes, "-o", folder / "fixed"))
    for title in ("batch --project, which locates", "the same again, all skipped"):
        timed(title, lambda: run("batch", *movies, "--project", project, "-o", folder / "found"))
    check(folder / "fixed")
    check(folder / "found")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else "build/src/cli/spiraltrack", Path(scratch))

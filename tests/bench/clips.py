"""The movies that tracking is timed on, made in the working folder."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import tifffile
from programs import DATA, run

LOOP = 100


@dataclass(frozen=True)
class Clip:
    """Speckle from `synth`. `length` counts frames for the CPU; a GPU gets more."""

    path: str
    length: int
    options: str = ""
    side: int = 512
    rewrite: Callable | None = None

    def make(self, frames):
        path = Path(self.path)
        if not path.suffix:
            path.mkdir()
        output = path if path.suffix else path / "frame.png"
        shape = ["--frames", frames, "--loop", LOOP, "--size", f"{self.side}x{self.side}"]
        files = ["-o", output, "--truth", f"{path}.csv"]
        run("spiraltrack", "synth", *files, *shape, *self.options.split())
        if self.rewrite:
            self.rewrite(path)

    def truth(self):
        return pd.read_csv(f"{self.path}.csv", index_col="frame")[["dx", "dy"]]


@dataclass(frozen=True)
class Footage:
    """A public recording, whose true tracks nobody knows."""

    name: str
    length: int

    @property
    def path(self):
        return DATA / "footage" / self.name


def first_frames(clip, count):
    run("spiraltrack", "filter", clip.path, "--frames", f"0:{count - 1}", "-o", "first.tif")
    return tifffile.imread("first.tif")


def deflate(path):
    tifffile.imwrite(path, tifffile.imread(path), compression="zlib", predictor=True)


def lzw(path):
    cv2.imwritemulti(str(path), list(tifffile.imread(path)))


def blank_right_half(path):
    """From frame 20 on, the right half holds only noise."""
    movie = tifffile.memmap(path)
    noise = np.random.default_rng(1).normal(128, 2, (LOOP, 512, 256)).round().astype(np.uint8)
    for frame in range(20, len(movie)):
        movie[frame, :, 256:] = noise[frame % LOOP]


def write_mask():
    """Bars that cross most regions."""
    mask = np.full((512, 512), 255, np.uint8)
    mask[:, np.arange(512) % 48 < 4] = 0
    cv2.imwrite("mask.png", mask)


def write_plate(movies, frames):
    """One scene, placed differently in each movie, that moves right by a pixel in ten frames."""
    random = np.random.default_rng(0)
    scene = 128 + 150 * cv2.GaussianBlur(random.normal(size=(320, 320)), (0, 0), 1.5)
    noise = random.normal(0, 2, (frames, 256, 256))
    scene, noise = scene.clip(16, 239).astype(np.uint8), noise.round().astype(np.int8)
    paths = [f"well{number}.tif" for number in range(movies)]
    for path in paths:
        left, top = random.integers(16, 28, 2)
        clean = np.array([scene[top:, left - t // 10 :][:256, :256] for t in range(frames)])
        tifffile.imwrite(path, clean + noise.view(np.uint8))
    return paths

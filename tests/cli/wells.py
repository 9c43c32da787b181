"""Movies of two look-alike pillars that a tissue pulls together, with their true motion."""

import csv

import numpy as np
import tifffile

BOX = 31
MARKED = ((50, 60), (130, 60))


def pull(frames, amplitude, period=20):
    """How far each pillar has moved towards the other, frame by frame."""
    phase = np.arange(frames) % period
    return amplitude * np.where(phase < 10, np.sin(np.pi * phase / 10) ** 2, 0)


def write_well(path, centres=MARKED, amplitude=2.0, frames=12, seed=0, shape=(128, 192)):
    random = np.random.default_rng(seed)
    y, x = np.indices(shape)
    movie = random.normal(1000, 10, (frames, *shape))
    for frame, moved in zip(movie, pull(frames, amplitude), strict=True):
        for index, (cx, cy) in enumerate(centres):
            radius = np.hypot(x - cx - (-1) ** index * moved, y - cy)
            frame += 1000 * np.exp(-((radius - 8) ** 2) / 8)
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = {"axes": "TYX", "finterval": 0.05, "unit": "um"}
    tifffile.imwrite(
        path, movie.astype(np.uint16), imagej=True, metadata=metadata, resolution=(2, 2)
    )
    return path


def boxes(centres=MARKED):
    return [f"--roi={x - BOX // 2},{y - BOX // 2},{BOX},{BOX}" for x, y in centres]


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))

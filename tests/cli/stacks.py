"""Making image files, and seeing what the program reads from them."""

import json
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import tifffile
from conftest import run_program


def noise(shape, dtype):
    rng = np.random.default_rng(shape)
    if np.dtype(dtype).kind == "f":
        return rng.normal(0, 100, shape).astype(dtype)
    limits = np.iinfo(dtype)
    return rng.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def luminance(colours):
    return colours[..., :3] @ [0.299, 0.587, 0.114]


def opened(*arguments):
    """The movie's `info`, its `frames` as (time, y, x), and the `messages` on reading them."""
    info = json.loads(run_program("info", "--json", *arguments).stdout)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.tif"
        messages = run_program("filter", *arguments, "-o", copy).stderr
        frames = tifffile.imread(copy).reshape(info["frames"], info["height"], info["width"])
    return SimpleNamespace(info=info, frames=frames, messages=messages)


def refused(*arguments, status=1):
    with tempfile.TemporaryDirectory() as folder:
        return run_program("filter", *arguments, "-o", f"{folder}/copy.tif", status=status).stderr


def write_micromanager(path, pages):
    """Pairs of a plane and what Micro-Manager notes about it."""
    with tifffile.TiffWriter(path, ome=False) as file:
        for plane, note in pages:
            file.write(plane, metadata=None, extratags=[(51123, "s", 0, json.dumps(note), False)])

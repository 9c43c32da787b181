"""Writes CSVs of tracks with known motion, and reads the commands' output."""

import io

import numpy as np
import pandas as pd


def make_tracks(moved, *, centres=None, times=None, status=None, pixel_size=None, **columns):
    """`moved` has the shape (frames, regions, 2), and NaN where a region is lost."""
    frames, regions, _ = moved.shape
    centres = np.array(
        [(50.5 + 40 * i, 60.5) for i in range(regions)] if centres is None else centres
    )
    moved = np.round(moved, 4)
    if status is None:
        status = np.where(np.isnan(moved[..., 0]), "lost", "ok")
    table = pd.DataFrame(
        {
            "track_id": np.tile(np.arange(regions), frames),
            "frame": np.repeat(np.arange(frames), regions),
            "time_s": np.nan if times is None else np.repeat(np.round(times, 9), regions),
            "x": np.round(centres[:, 0] + moved[..., 0], 4).ravel(),
            "y": np.round(centres[:, 1] + moved[..., 1], 4).ravel(),
            "dx": moved[..., 0].ravel(),
            "dy": moved[..., 1].ravel(),
            "score": 0.95,
            "sigma_x": 0.002,
            "sigma_y": 0.002,
            "status": status.ravel(),
            "repeated": 0,
        }
    )
    if pixel_size:
        width, height = np.broadcast_to(pixel_size, 2)
        table["dx_um"] = np.round(table.dx * width, 7)
        table["dy_um"] = np.round(table.dy * height, 7)
    for name, values in columns.items():
        table[name] = np.broadcast_to(values, (frames, regions)).ravel()
    return table


def write_tracks(path, moved, **options):
    make_tracks(moved, **options).to_csv(path, index=False)
    return path


def read_output(result):
    return pd.read_csv(io.StringIO(result.stdout), dtype={"subject": str})


def summarise(spiraltrack, *arguments):
    """The findings of `measure`, indexed by subject and quantity."""
    table = read_output(spiraltrack("measure", *arguments, "--summary", "-"))
    return table.set_index(["subject", "quantity"]).sort_index()


def twitches(times, period, rise, fall, first=0.5):
    """Beats of height 1, with raised-cosine flanks, and rest between them."""
    phase = (times - first) % period
    shape = np.where(
        phase < rise,
        np.sin(np.pi / 2 * phase / rise) ** 2,
        np.cos(np.pi / 2 * np.minimum((phase - rise) / fall, 1)) ** 2,
    )
    return np.where(times < first, 0, shape)

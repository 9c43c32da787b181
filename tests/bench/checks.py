"""Checks the tracks that a benchmark has timed."""

import io
import os

import numpy as np
import pandas as pd
from clips import Footage, first_frames
from peers import as_opencv_takes, best_offset, cut


def read_both_ends(path, size=1 << 20):
    with open(path, "rb") as file:
        start = b"".join(file.readlines(size))
        file.seek(max(file.tell(), os.path.getsize(path) - size))
        return pd.read_csv(io.BytesIO(start + b"".join(file.readlines()[1:])))


def agrees_with_opencv(case, rows):
    """The second frame is too early for look-alikes to mislead the highest score."""
    first, second = as_opencv_takes(first_frames(case.clip, 2))
    rows = rows[rows.frame == 1]
    boxes = [case.boxes[region] for region in rows.track_id]
    offsets = np.array([best_offset(cut(first, box), cut(second, box, 4)) for box in boxes]) - 4
    return (abs(rows[["dx", "dy"]] - offsets).max(axis=1) <= 1).mean() > 0.9


def check_tracks(case, path, ok_share):
    assert ok_share >= case.least_ok, f"only {ok_share:.1%} of the rows are ok"
    rows = read_both_ends(path)
    origin = rows.frame.max() if case.backward else 0
    rows = rows[rows.status == "ok"]
    if isinstance(case.clip, Footage):
        assert agrees_with_opencv(case, rows), "OpenCV finds other positions"
        return
    truth = case.clip.truth()
    errors = rows[["dx", "dy"]].to_numpy() - (truth.loc[rows.frame] - truth.loc[origin]).to_numpy()
    error = np.sqrt(np.mean(errors**2))
    assert error < case.most_error, f"the tracks are {error:.3f} px off"

"""Measures precision, for the tests and for the table in the docs."""

import csv
from dataclasses import dataclass

import cv2
import numpy as np
from scenes import Texture, beads, grid, record, track

SCENES = {"fine": 1.0, "medium": 1.5, "smooth": 4.0, "beads": None}
BOXES = grid(32, 192, 40)


@dataclass
class Result:
    rms: float
    bound: float
    sigma: float
    pull: float  # the amplitude of the error that repeats with the pixel grid
    peers: dict


def scene_at(scene, seed):
    if scene == "beads":
        centres = np.array(BOXES)[:, :2] + np.random.default_rng(seed).uniform(
            14, 18, (len(BOXES), 2)
        )
        return lambda dx, dy: 30 + 180 * beads(centres + (dx, dy))
    texture = Texture(SCENES[scene], seed)
    return lambda dx, dy: 128 + 30 * texture.at(dx, dy)


def cramer_rao(picture, variance):
    """Each region's least variance along x and y, with noise in both frames."""
    step = 0.01
    slopes = [(picture(*d) - picture(*-d)) / (2 * step) for d in step * np.eye(2)]
    bounds = []
    for x, y, width, height in BOXES:
        jacobian = np.stack([s[y : y + height, x : x + width].ravel() for s in slopes], 1)
        bounds.append(2 * variance * np.diag(np.linalg.inv(jacobian.T @ jacobian)))
    return bounds


def against_bound(spiraltrack, folder, scene, noise, depth, peers=False):
    """Half of the error comes from the reference frame, so there are several short movies."""
    scale, dtype = (1, np.uint8) if depth == 8 else (200, np.uint16)
    rng, errors, phases, sigmas, bounds, others = np.random.default_rng(4), [], [], [], [], {}
    for seed in range(6):
        picture = scene_at(scene, seed)
        path = np.vstack([[0, 0], rng.uniform(-1.5, 1.5, (6, 2))])
        frames = record([scale * picture(*shift) for shift in path], scale * noise, seed, dtype)
        tracks = track(spiraltrack, folder, frames, BOXES)
        errors.append(tracks.error(path)[1:])
        phases.append(np.broadcast_to(path[1:, None], errors[-1].shape))
        sigmas.append([tracks.sigma_x[1:], tracks.sigma_y[1:]])
        bounds.append(cramer_rao(picture, noise**2 + 1 / (12 * scale**2)))
        for name, shifts in (opencv_shifts(frames, BOXES, path) if peers else {}).items():
            others.setdefault(name, []).append((shifts - path[:, None])[1:])

    def rms(values):
        return float(np.sqrt(np.mean(np.square(values))))

    # The part common to a region's frames is the reference's noise, which knows no phase.
    varying = errors - np.mean(errors, axis=1, keepdims=True)
    pull = 2 * np.mean(varying * np.sin(2 * np.pi * np.array(phases)))
    return Result(
        rms(errors), rms(np.sqrt(bounds)), rms(sigmas), pull, {k: rms(v) for k, v in others.items()}
    )


def opencv_shifts(frames, boxes, truth):
    """ECC and Lucas-Kanade, each started from the nearest whole pixel to the truth."""
    floats = frames.astype(np.float32)
    levels = (
        frames
        if frames.dtype == np.uint8
        else (floats * 255 / floats.max()).round().astype(np.uint8)
    )
    ecc, flow = np.zeros((2, len(frames), len(boxes), 2))
    for frame, start in enumerate(np.round(truth)):
        for region, (x, y, width, height) in enumerate(boxes):
            warp = np.float32([[1, 0, x + start[0]], [0, 1, y + start[1]]])
            stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-7)
            pattern = floats[0, y : y + height, x : x + width]
            _, warp = cv2.findTransformECC(
                pattern, floats[frame], warp, cv2.MOTION_TRANSLATION, stop, None, 1
            )
            ecc[frame, region] = warp[:, 2] - (x, y)
            centre = np.float32([[x + (width - 1) / 2, y + (height - 1) / 2]])
            found, _, _ = cv2.calcOpticalFlowPyrLK(
                levels[0],
                levels[frame],
                centre,
                np.float32(centre + start),
                winSize=(width, height),
                maxLevel=0,
                criteria=(stop[0], 50, 1e-4),
                flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
                minEigThreshold=0,
            )
            flow[frame, region] = found[0] - centre[0]
    return {"ECC": ecc, "Lucas-Kanade": flow}


def read_known_shift(folder):
    with (folder / "truth.csv").open() as table:
        rows = list(csv.DictReader(table))
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_GRAYSCALE
    frames = np.array([cv2.imread(str(folder / row["file"]), flags) for row in rows])
    truth = np.array([[float(row["dx"]), float(row["dy"])] for row in rows])
    height, width = frames.shape[1:]
    step = max(width // 8, 16)
    boxes = [
        (x, y, 32, 32) for y in range(16, height - 47, step) for x in range(16, width - 47, step)
    ]
    return frames, truth, boxes

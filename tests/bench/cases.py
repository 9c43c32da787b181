"""The shapes of work that tracking is timed on. Each differs from the reference in one way."""

from dataclasses import dataclass, field

import numpy as np
from clips import Clip, Footage, blank_right_half, deflate, lzw


def scattered(count, sizes=((32, 32),), side=512):
    random = np.random.default_rng(1)
    shapes = (sizes[i % len(sizes)] for i in range(count))
    return [
        (int(random.integers(24, side - 24 - w)), int(random.integers(24, side - 24 - h)), w, h)
        for w, h in shapes
    ]


def grid(width, height, size, step):
    return [
        (x, y, size, size)
        for y in range(16, height - size - 15, step)
        for x in range(16, width - size - 15, step)
    ]


REFERENCE = [(40 + i % 23 * 17, 40 + i // 23 * 17, 32, 32) for i in range(512)]
PLAIN = Clip("plain.tif", 2000)
H264 = Clip("h264.mp4", 2000, "--crf 20")


@dataclass
class Case:
    clip: Clip | Footage = PLAIN
    boxes: list = field(default_factory=REFERENCE.copy)
    settings: dict = field(default_factory=dict)
    shape: str = "rectangle"
    backward: bool = False
    least_ok: float = 0.97  # the share of rows
    most_error: float = 0.1  # root mean square, in pixels


def sized(*sizes, **rest):
    return Case(boxes=scattered(64, sizes), **rest)


def framed(side, length, regions):
    return Case(Clip(f"{side}.tif", length, side=side), scattered(regions, side=side))


CASES = {
    "reference": Case(),
    **{f"regions-{n}": Case(boxes=scattered(n)) for n in (1, 8, 64, 2000, 10000)},
    "size-9": sized((9, 9), least_ok=0.8),
    **{f"size-{n}": sized((n, n)) for n in (16, 21, 45, 100, 256)},
    "size-oblong": sized((96, 15)),
    "size-mixed": sized((15, 15), (32, 32), (45, 21), (96, 96)),
    "ellipses": Case(shape="ellipse"),
    "mask": Case(settings={"mask": "mask.png"}),
    **{f"radius-{n}": Case(settings={"radius": n}) for n in (4, 64)},
    "restless": Case(Clip("restless.tif", 500, "--motion walk --step 3 --amplitude 20")),
    "bits-12": Case(Clip("12.tif", 500, "--depth 12 --noise 16")),
    "bits-16": Case(Clip("16.tif", 500, "--depth 16")),
    "frame-128": framed(128, 2000, 64),
    "frame-1024": framed(1024, 200, 512),
    "frame-4096": framed(4096, 48, 512),
    "h264": Case(H264),
    "hevc": Case(Clip("hevc.mp4", 200, "--codec libx265 --crf 20")),
    "mjpeg": Case(Clip("mjpeg.avi", 200, "--codec mjpeg")),
    "ffv1": Case(Clip("ffv1.mkv", 100)),
    "tiff-deflate": Case(Clip("deflate.tif", 100, rewrite=deflate)),
    "tiff-lzw": Case(Clip("lzw.tif", 100, rewrite=lzw)),
    "png-folder": Case(Clip("pictures", 100)),
    "backward-tiff": Case(backward=True),
    "backward-h264": Case(H264, backward=True),
    "half-lost": Case(Clip("half.tif", 1000, rewrite=blank_right_half), least_ok=0.4, most_error=1),
    "affine": Case(boxes=scattered(64), settings={"motion": "affine"}),
    "real-cardiomyocyte": Case(
        Footage("cardiomyocyte-a/sample_2.avi", 146), grid(400, 400, 32, 16), least_ok=0.3
    ),
    "real-colloids": Case(
        Footage("colloids-bulk-water/bulk-water.mov", 480), grid(640, 424, 32, 32), least_ok=0.02
    ),
    "real-beads": Case(Footage("traction-beads", 199), grid(128, 128, 32, 8), least_ok=0.7),
}

"""Times the reader alone, beside OpenCV's VideoCapture and tifffile, and prints a table.

    python3 tests/bench/reading.py [--gpu] [--frames N] [MOVIE...]

Without movies it makes its own with `spiraltrack synth`, in the temporary folder.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import cv2
import tifffile
from programs import run

# The file's name, its share of --frames, and options for synth.
CLIPS = [
    ("plain.tif", 0.25, []),
    ("h264.mp4", 1, ["--crf", "23"]),
    ("h264-crf14.mp4", 0.25, []),
    ("hevc.mp4", 0.1, ["--codec", "libx265", "--crf", "23"]),
    ("mjpeg.avi", 0.25, ["--codec", "mjpeg"]),
    ("ffv1.mkv", 0.05, ["--codec", "ffv1"]),
]
PEER_SECONDS = 0.5


def peer_rate(path):
    """Frames a second over the first moments of reading, without opening."""
    if path.suffix == ".tif":
        stack = tifffile.TiffFile(path)
        frames = (page.asarray() for page in stack.pages)
    else:
        capture = cv2.VideoCapture(str(path))
        frames = iter(capture.grab, False)  # decodes without converting, to favour the peer
    start, count = time.perf_counter(), 0
    for _ in frames:
        count += 1
        if time.perf_counter() - start > PEER_SECONDS:
            break
    return count / (time.perf_counter() - start)


def report(path, options):
    start = time.perf_counter()
    summary = json.loads(run("read-frames", *options, path).stdout)
    whole_s, frames = time.perf_counter() - start, summary["frames"]
    print(
        f"| {path.name} | {frames} | {path.stat().st_size / frames / 1000:.1f} "
        f"| {frames / summary['read_s']:.0f} | {frames / whole_s:.0f} "
        f"| {summary['nvdec_frames'] / frames:.0%} | {peer_rate(path):.0f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("movies", type=Path, nargs="*")
    parser.add_argument("--gpu", action="store_true", help="deliver into the GPU's memory")
    parser.add_argument("--frames", type=int, default=4000, help="of the longest made clip")
    given = parser.parse_intermixed_args()
    options = ["--gpu"] if given.gpu else []
    print("| Movie | Frames | KB a frame | Frames/s | With start-up | On NVDEC | Peer |")
    print("|---|---|---|---|---|---|---|")
    for movie in given.movies:
        report(movie, options)
    for name, share, synth_options in [] if given.movies else CLIPS:
        with tempfile.TemporaryDirectory() as folder:
            path, frames = Path(folder, name), str(int(share * given.frames))
            run(
                "spiraltrack",
                "synth",
                "-o",
                path,
                "--frames",
                frames,
                "--loop",
                100,
                *synth_options,
            )
            report(path, options)


if __name__ == "__main__":
    main()

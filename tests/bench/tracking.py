"""Times tracking beside its peers, and checks the tracks that it times.

    python3 tests/bench/tracking.py cpu|gpu|memory|precision
    python3 tests/bench/tracking.py matrix [CASE...] [--device cuda]
    python3 tests/bench/tracking.py auto [CASE...]

`cpu` and `gpu` time the reference workload. A CASE is a name from cases.py, `batch`, or a pattern
such as 'size-*'. A GPU's peer needs PyTorch. The files go to TMPDIR: 4 GB, or 20 for a GPU.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import peers
from cases import CASES, H264, PLAIN, REFERENCE
from checks import check_tracks
from clips import first_frames
from matrix import time_auto, time_matrix, write_regions
from programs import BUILD, CORES, ROOT, best_of, locate, run, time_program


def track(case, *options, env=None, repeats=2):
    write_regions(case.boxes)
    words = ["track", case.clip.path, "--rois", "regions.csv", *options]
    done = time_program(*words, repeats=repeats, env=env)
    check_tracks(case, "tracks.csv", float(done.summary.split("% ok")[0].split()[-1]) / 100)
    return done.seconds


def report(name, ours, peer):
    print(
        f"| {name} | {ours * 1e6:,.1f} µs | {peer * 1e6:,.0f} µs | {peer / ours:.1f} |", flush=True
    )


def time_cpu(arguments):
    options, frames = ["--device", "cpu", "--threads", arguments.threads], 1000 * arguments.threads
    for name, level in [
        ("reference", None),
        ("reference", "avx2"),
        ("restless", None),
        ("restless", "avx2"),
        ("bits-16", None),
        ("regions-2000", None),
    ]:
        case = CASES[name]
        case.clip.make(frames)
        ours = track(case, *options, env={"SPIRALTRACK_CPU": level} if level else None) / frames
        peer = peers.opencv(first_frames(case.clip, 6), case.boxes, arguments.threads)
        report(f"{name}, {level}" if level else name, ours, peer)
    PLAIN.make(10)
    print(f"Ten frames: {track(CASES['reference'], *options, repeats=9) * 1e3:.0f} ms")


def engine(mode):
    words = run("bench-engine", mode, PLAIN.path, "regions.csv", "device", "cuda").stdout.split()
    assert float(words[1]) > 0.97
    return float(words[0]) * 1e-6


def time_kernels(peer):
    if not locate("search"):
        flags = ["-arch=native", "-std=c++17", "--fmad=false", f"-I{ROOT}/src", f"-I{ROOT}/cuda"]
        run("nvcc", *flags, "-o", BUILD / "tests/bench/search", ROOT / "tests/bench/search.cu")
    report("Search alone, frames on the device", float(run("search").stdout) * 1e-6, peer)
    report("With the fit and all rules, frames on the device", engine("batches"), peer)
    report("One pushed frame, through the library", engine("pushed"), peer)


def time_video(frames, peer):
    H264.make(frames)
    reader = cv2.VideoCapture(H264.path)
    decoder = best_of(2, lambda: [reader.grab() for _ in range(2000)]) / 2000
    print(f"One FFmpeg decoder, through OpenCV: {1 / decoder:,.0f} frames/s")
    ours = track(CASES["h264"], "--device", "cuda") / frames
    # That is not the fastest way to run one decoder, so the search alone sets the ceiling.
    report("H.264 to CSV, start-up included", ours, peer)
    reading = json.loads(run("read-frames", "--gpu", H264.path).stdout)["read_s"] / frames
    print(f"All decoders together: {1 / reading:,.0f} frames/s, of which {reading / ours:.0%}")


def time_gpu(arguments):
    write_regions(REFERENCE)
    PLAIN.make(2048)
    peer = peers.pytorch(first_frames(PLAIN, 64), REFERENCE)
    time_kernels(peer)
    time_video(arguments.frames, peer)
    PLAIN.make(arguments.frames)
    start = track(CASES["reference"], "--device", "cuda", "--frames", "0:1")
    ours = (track(CASES["reference"], "--device", "cuda") - start) / arguments.frames
    report(f"Cached TIFF to CSV, less the start-up of {start:.2f} s", ours, peer)


def measure_memory(arguments):
    write_regions(REFERENCE)
    for clip in (PLAIN, H264):
        for frames in (2000, 20000):
            clip.make(frames)
            words = [locate("spiraltrack"), "track", clip.path, "--rois", "regions.csv"]
            options = ["-o", os.devnull, "--device", "cpu", "--threads", arguments.threads]
            peak = run("time", "-f", "%M", *words, *options).stderr.split()[-1]
            print(f"{clip.path}, {frames} frames: {int(peak) / 1024:.0f} MB")


def measure_precision(_):
    sys.path.insert(0, str(ROOT / "tests/cli"))
    import precision
    import scenes
    from conftest import DATA, run_program

    for scene in precision.SCENES:
        for noise in (1, 4, 16):
            r = precision.against_bound(run_program, Path.cwd(), scene, noise, 8, peers=True)
            cells = [f"{value:.4f}" for value in (r.bound, r.rms, r.sigma, *r.peers.values())]
            print(f"| {scene}, {noise} | {' | '.join(cells)} |")
    for name in ("dic-challenge-sample3", "pyidi-synthetic", "dice-integer-steps"):
        frames, truth, boxes = precision.read_known_shift(DATA / "known-shift" / name)
        ours = scenes.track(run_program, Path.cwd(), frames, boxes).shift
        found = [ours, *precision.opencv_shifts(frames, boxes, truth).values()]
        cells = [f"{np.sqrt(np.mean((s - truth[:, None])[1:] ** 2)):.4f}" for s in found]
        print(f"| {name} | {' | '.join(cells)} |")


def main():
    jobs = {
        "cpu": time_cpu,
        "gpu": time_gpu,
        "memory": measure_memory,
        "matrix": time_matrix,
        "auto": time_auto,
        "precision": measure_precision,
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--threads", type=int, default=CORES)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=1, help="of each case; the fastest counts")
    parser.add_argument("--frames", type=int, default=30000, help="of the long movies for `gpu`")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        jobs[arguments.job](arguments)


if __name__ == "__main__":
    main()

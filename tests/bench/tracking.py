"""Times tracking beside its peers, on the reference workload, and checks the tracks that it times.

    python3 tests/bench/tracking.py cpu|gpu|memory|matrix|precision [--threads N] [--device D]

`gpu` needs nvcc and PyTorch. The programs come from the build folder, or else from the path.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import tifffile

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPIRALTRACK_BUILD", ROOT / "build"))
SEARCH_PATH = os.pathsep.join([f"{BUILD}/src/cli", f"{BUILD}/tests/bench", os.environ["PATH"]])
REFERENCE = [(40 + i % 23 * 17, 40 + i // 23 * 17, 32, 32) for i in range(512)]


def run(program, *arguments, env=None):
    command = [shutil.which(program, path=SEARCH_PATH), *map(str, arguments)]
    environment = {**os.environ, "LC_ALL": "C", **(env or {})}
    return subprocess.run(command, capture_output=True, text=True, check=True, env=environment)


def best_of(count, function):
    times = []
    for _ in range(count):
        began = time.perf_counter()
        function()
        times.append(time.perf_counter() - began)
    return min(times)


def synth(name, frames, *options):
    run("spiraltrack", "synth", "-o", name, "--frames", frames, "--truth", "truth.csv", *options)
    return name


def write_regions(boxes):
    pd.DataFrame(boxes, columns=["x", "y", "width", "height"]).to_csv("regions.csv", index=False)


def track(movie, *options, env=None, repeats=2, limit=0.1):
    """Seconds from the program's start to its end."""
    words = ["track", movie, "--rois", "regions.csv", "-o", "tracks.csv", *options]
    seconds = best_of(repeats, lambda: run("spiraltrack", *words, env=env))
    columns = ["frame", "dx", "dy"]
    tracks = pd.read_csv("tracks.csv", usecols=[*columns, "status"], nrows=1_000_000)
    truth = pd.read_csv("truth.csv", usecols=columns).set_index("frame")
    error = tracks[["dx", "dy"]].to_numpy() - truth.loc[tracks.frame].to_numpy()
    assert (tracks.status == "ok").mean() > 0.97 and np.nanstd(error) < limit, movie
    return seconds


def opencv(frames, boxes, threads, radius=16):
    """Seconds a frame for matchTemplate and minMaxLoc alone, on frames in memory."""
    cv2.setNumThreads(1)
    frames = frames if frames.dtype == np.uint8 else frames.astype(np.float32)

    def search(share):
        for frame in frames:
            for x, y, width, height in share:
                top, left = max(y - radius, 0), max(x - radius, 0)
                window = frame[top : y + height + radius - 1, left : x + width + radius - 1]
                pattern = frames[0, y : y + height, x : x + width]
                cv2.minMaxLoc(cv2.matchTemplate(window, pattern, cv2.TM_CCOEFF_NORMED))

    with ThreadPoolExecutor(threads) as pool:
        shares = [boxes[i::threads] for i in range(threads)]
        return best_of(2, lambda: list(pool.map(search, shares))) / len(frames)


def pytorch(frames):
    """Seconds a frame for a batched FFT search in a CUDA graph, with frames on the device."""
    import torch

    movie = torch.from_numpy(frames).cuda()
    corners, reach = torch.tensor(REFERENCE).cuda(), torch.arange(-16, 48).cuda()
    rows, columns = (
        (corners[:, 1, None] + reach)[:, :, None],
        (corners[:, 0, None] + reach)[:, None],
    )
    patterns = movie[0][rows, columns][:, 16:48, 16:48].float()
    patterns -= patterns.mean((1, 2), keepdim=True)
    spectra = torch.fft.rfft2(patterns, s=(64, 64)).conj().resolve_conj()

    def box_sums(values):
        table = torch.nn.functional.pad(values.cumsum(1).cumsum(2), (1, 0, 1, 0))
        return (
            table[:, 32:64, 32:64]
            - table[:, 32:64, :32]
            - table[:, :32, 32:64]
            + table[:, :32, :32]
        )

    def search(frame):
        windows = frame[rows, columns].float() - 128
        products = torch.fft.irfft2(torch.fft.rfft2(windows) * spectra, s=(64, 64))[:, :32, :32]
        spread = box_sums(windows * windows) - box_sums(windows) ** 2 / 1024
        return (products * spread.rsqrt()).flatten(1).argmax(1)

    assert (search(movie[0]) == 16 * 32 + 16).all()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for frame in movie:
            search(frame)
    return best_of(5, lambda: (graph.replay(), torch.cuda.synchronize())) / len(movie)


def report(name, ours, peer):
    print(
        f"| {name} | {ours * 1e6:,.1f} µs | {peer * 1e6:,.0f} µs | {peer / ours:.1f} |", flush=True
    )


def first_frames(movie, count):
    return tifffile.imread(movie, key=range(count))


def time_cpu(arguments):
    options, frames = ["--device", "cpu", "--threads", arguments.threads], 1000 * arguments.threads
    many = [(24 + i % 45 * 10, 24 + i // 45 * 10, 32, 32) for i in range(2000)]
    restless = ["--motion", "walk", "--step", "3", "--amplitude", "20"]
    for name, boxes, made, level in [
        ("8-bit TIFF to CSV", REFERENCE, [], None),
        ("The same with AVX2", REFERENCE, [], "avx2"),
        ("Steps of 3 px, so all 1024 offsets", REFERENCE, restless, None),
        ("The same with AVX2", REFERENCE, restless, "avx2"),
        ("16-bit", REFERENCE, ["--depth", "16"], None),
        ("2,000 regions", many, [], None),
    ]:
        write_regions(boxes)
        movie = synth("movie.tif", frames, *made)
        ours = track(movie, *options, env={"SPIRALTRACK_CPU": level} if level else None) / frames
        report(name, ours, opencv(first_frames(movie, 6), boxes, arguments.threads))
    write_regions(REFERENCE)
    print(f"Ten frames: {track(synth('movie.tif', 10), *options, repeats=9) * 1e3:.0f} ms")


def engine(mode, movie, *settings):
    words = run(
        "bench-engine", mode, movie, "regions.csv", "device", "cuda", *settings
    ).stdout.split()
    assert float(words[1]) > 0.97
    return float(words[0]) * 1e-6


def time_gpu(_):
    write_regions(REFERENCE)
    movie = synth("movie.tif", 2048)
    peer = pytorch(first_frames(movie, 64))
    if not shutil.which("search", path=SEARCH_PATH):
        flags = ["-arch=native", "-std=c++17", "--fmad=false", f"-I{ROOT}/src", f"-I{ROOT}/cuda"]
        run("nvcc", *flags, "-o", BUILD / "tests/bench/search", ROOT / "tests/bench/search.cu")
    report("Search alone, frames on the device", float(run("search").stdout) * 1e-6, peer)
    report("With the fit and all rules, frames on the device", engine("batches", movie), peer)
    report("One pushed frame, through the library", engine("pushed", movie), peer)

    frames = 30000
    video = synth("movie.mp4", frames, "--crf", "20", "--loop", "500")
    reader = cv2.VideoCapture(video)
    decoder = best_of(2, lambda: [reader.grab() for _ in range(2000)]) / 2000
    print(f"One FFmpeg decoder, through OpenCV: {1 / decoder:,.0f} frames/s")
    # That is not the fastest way to run one decoder, so the search alone sets the ceiling.
    report("H.264 to CSV, start-up included", track(video, "--device", "cuda") / frames, peer)
    start = track(synth("movie.tif", 2), "--device", "cuda")
    movie = synth("movie.tif", frames, "--loop", "500")
    report(
        "Cached TIFF to CSV, less start-up",
        (track(movie, "--device", "cuda") - start) / frames,
        peer,
    )
    print(f"Start-up: {start:.2f} s")


def measure_memory(arguments):
    write_regions(REFERENCE)
    for name in ("movie.tif", "movie.mp4"):
        for frames in (2000, 20000):
            words = ["track", synth(name, frames, "--loop", "500"), "--rois", "regions.csv"]
            program = shutil.which("spiraltrack", path=SEARCH_PATH)
            options = ["-o", os.devnull, "--device", "cpu", "--threads", arguments.threads]
            peak = run("time", "-f", "%M", program, *words, *options).stderr.split()[-1]
            print(f"{name}, {frames} frames: {int(peak) / 1024:.0f} MB")


def time_matrix(arguments):
    """Tracking alone, on frames in the device's memory, beside OpenCV on the CPU."""
    rng = np.random.default_rng(1)
    for count, side, radius, depth in [
        *((count, 32, 16, 8) for count in (1, 8, 64, 512, 10000)),
        *((64, side, 16, 8) for side in (9, 21, 45, 100, 256)),
        *((64, 32, radius, 8) for radius in (4, 64)),
        (64, 32, 16, 16),
    ]:
        boxes = [(x, y, side, side) for x, y in rng.integers(20, 492 - side, (count, 2))]
        write_regions(boxes)
        movie = synth("movie.tif", 256, "--depth", depth)
        settings = ["radius", radius, "threads", arguments.threads, "device", arguments.device]
        peer = opencv(first_frames(movie, 3), boxes, arguments.threads, radius)
        report(
            f"{count} of {side} px, radius {radius}, {depth}-bit",
            engine("batches", movie, *settings),
            peer,
        )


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
        "precision": measure_precision,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        jobs[arguments.job](arguments)


if __name__ == "__main__":
    main()

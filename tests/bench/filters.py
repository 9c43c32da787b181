"""Times the filters beside OpenCV on the CPU, or beside PyTorch and CuPy on a GPU.

    python3 tests/bench/filters.py [--gpu] [--threads N]

Frames are in the device's memory already. Each figure is the best time for one frame, in µs.
"""

import argparse
import os
import subprocess
import tempfile
import time
from functools import reduce
from pathlib import Path

import cv2
import numpy as np
import tifffile

BUILD = Path(__file__).resolve().parents[2] / "build"
EDGE = {"borderType": cv2.BORDER_REPLICATE}
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)
KERNEL = np.random.default_rng(1).normal(size=(5, 5)).astype(np.float32)
CHAINS = [
    *("gauss=1", "gauss=1.5", "box=3", "box=7", "sharpen", "kernel=5x5.txt", "sobel"),
    *("median=3", "median=5", "erode=3", "dilate=5", "threshold=100", "invert", "scale=2"),
    *("threshold", "edges", "gauss=8", "box=25", "bandpass=1:8", "median=9", "erode=15"),
    *("median=3,gauss=1.5,sobel", "gauss=1.5,sobel,threshold=40"),
]


def picture(side, dtype):
    rng = np.random.default_rng(side)
    texture = cv2.GaussianBlur(rng.normal(size=(side, side)).astype(np.float32), (0, 0), 3)
    levels = 0.5 + texture / texture.std() / 8 + rng.normal(0, 0.02, texture.shape)
    return (levels.clip(0, 1) * np.iinfo(dtype).max).astype(dtype)


def gauss_taps(sigma):
    return cv2.getGaussianKernel(2 * int(4 * sigma + 0.5) + 1, sigma, cv2.CV_32F)


def opencv_step(step, dtype, keep_floats):
    """With `keep_floats` the result is ours; without, OpenCV rounds it to the input's type."""
    name, _, argument = step.partition("=")
    depth = cv2.CV_32F if keep_floats else -1
    buffers = {}

    def call(key, function, *arguments, **options):
        target = "magnitude" if function is cv2.magnitude else "dst"
        if function is cv2.Canny:
            target = "edges"
        result = function(*arguments, **{target: buffers.get(key)}, **options)
        buffers[key] = result[1] if isinstance(result, tuple) else result
        return buffers[key]

    def gauss(a, sigma, floats=keep_floats):
        taps = gauss_taps(sigma)
        if floats:
            return call(sigma, cv2.sepFilter2D, a, cv2.CV_32F, taps, taps, **EDGE)
        return call(sigma, cv2.GaussianBlur, a, (len(taps),) * 2, sigma, **EDGE)

    def sobel(a):
        across = call(1, cv2.Sobel, a, cv2.CV_32F, 1, 0, **EDGE)
        return call(0, cv2.magnitude, across, call(2, cv2.Sobel, a, cv2.CV_32F, 0, 1, **EDGE))

    def bandpass(a):
        small, large = (gauss(a, float(sigma), True) for sigma in argument.split(":"))
        return call(0, cv2.subtract, small, large)

    white = np.iinfo(dtype).max
    size = int(argument) if argument.isdigit() else 0
    square = np.ones((size, size), np.uint8)
    return {
        "gauss": lambda a: gauss(a, float(argument)),
        "box": lambda a: call(0, cv2.boxFilter, a, depth, (size, size), **EDGE),
        "sharpen": lambda a: call(0, cv2.filter2D, a, depth, SHARPEN, **EDGE),
        "kernel": lambda a: call(0, cv2.filter2D, a, depth, KERNEL, **EDGE),
        "sobel": sobel,
        "bandpass": bandpass,
        "median": lambda a: call(0, cv2.medianBlur, a, size),
        "erode": lambda a: call(0, cv2.erode, a, square, **EDGE),
        "dilate": lambda a: call(0, cv2.dilate, a, square, **EDGE),
        "threshold": lambda a: call(
            0, cv2.threshold, a, size, white, 0 if size else cv2.THRESH_OTSU
        ),
        "edges": lambda a: call(0, cv2.Canny, a, 100, 100, L2gradient=True),
        "invert": lambda a: call(0, cv2.bitwise_not, a),
        "scale": lambda a: call(0, cv2.addWeighted, a, size, a, 0, 0, dtype=depth),
    }[name]


def torch_step(step, white):
    import torch
    from torch.nn import functional

    name, _, argument = step.partition("=")
    size = int(argument) if argument.isdigit() else 0

    def padded(a, rows, columns):
        return functional.pad(a.float(), (columns // 2,) * 2 + (rows // 2,) * 2, mode="replicate")

    def correlation(kernel):
        weights = torch.tensor(np.array(kernel, np.float32, ndmin=3)[:, None], device="cuda")
        return lambda a: functional.conv2d(padded(a, *weights.shape[2:]), weights)

    if name == "gauss":
        down, across = (
            correlation(f(gauss_taps(float(argument)))) for f in (np.array, np.transpose)
        )
        return lambda a: across(down(a))
    if name == "sobel":
        kernel = np.outer([1, 2, 1], [-1, 0, 1])
        across, down = correlation(kernel), correlation(kernel.T)
        return lambda a: torch.hypot(across(a), down(a))
    return {
        "box": lambda a: functional.avg_pool2d(padded(a, size, size), size, 1),
        "sharpen": correlation(SHARPEN),
        "kernel": correlation(KERNEL),
        "erode": lambda a: -functional.max_pool2d(-a.float(), size, 1, size // 2),
        "dilate": lambda a: functional.max_pool2d(a.float(), size, 1, size // 2),
        "scale": lambda a: a * float(size),
        **({"invert": torch.bitwise_not} if white == 255 else {}),
    }[name]


def cupy_step(step, white):
    import cupy
    from cupyx.scipy import ndimage

    name, _, argument = step.partition("=")
    size = int(argument) if argument.isdigit() else 0
    floats, window = {"output": cupy.float32, "mode": "nearest"}, (1, size, size)
    sharpen, kernel = cupy.asarray(SHARPEN[None]), cupy.asarray(KERNEL[None])
    across = cupy.asarray(np.outer([1, 2, 1], [-1, 0, 1])[None], cupy.float32)
    down = cupy.ascontiguousarray(across.transpose(0, 2, 1))
    level = np.min_scalar_type(white).type(white)
    above = cupy.ElementwiseKernel("T a, T level, W white", "W out", "out = a > level ? white : 0")

    def gauss(a, sigma):
        return ndimage.gaussian_filter(a, (0, float(sigma), float(sigma)), **floats)

    return {
        "gauss": lambda a: gauss(a, argument),
        "bandpass": lambda a: cupy.subtract(*(gauss(a, s) for s in argument.split(":"))),
        "box": lambda a: ndimage.uniform_filter(a, window, **floats),
        "sharpen": lambda a: ndimage.correlate(a, sharpen, **floats),
        "kernel": lambda a: ndimage.correlate(a, kernel, **floats),
        "sobel": lambda a: cupy.hypot(*(ndimage.correlate(a, k, **floats) for k in (across, down))),
        "erode": lambda a: ndimage.minimum_filter(a, window, mode="nearest"),
        "dilate": lambda a: ndimage.maximum_filter(a, window, mode="nearest"),
        "invert": cupy.invert,
        "scale": lambda a: a * np.float32(size),
        **(
            {"median": lambda a: ndimage.median_filter(a, window, mode="nearest")}
            if size < 7
            else {}
        ),
        **({"threshold": lambda a: above(a, a.dtype.type(size), level)} if size else {}),
    }[name]


def best_time(work, seconds):
    times, begun = [], time.perf_counter()
    while (
        len(times) < 2
        or (len(times) < 3 and times[1] < seconds)
        or time.perf_counter() - begun < seconds
    ):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e6 * min(times)


def time_peer(make_step, chain, frames, seconds, finish=lambda: None):
    """NaN where the peer lacks one of the steps."""
    try:
        steps = [make_step(step) for step in chain.split(",")]
        return best_time(lambda: (reduce(lambda a, f: f(a), steps, frames), finish()), seconds)
    except (KeyError, cv2.error):
        return np.nan


def time_ours(options, image, chains, frames, folder):
    tifffile.imwrite(folder / "picture.tif", image)
    command = [options.program, "picture.tif", *chains, f"--frames={frames}"]
    command += [f"--seconds={options.seconds}", f"--threads={options.threads}"]
    output = subprocess.check_output(command + ["--gpu"] * options.gpu, cwd=folder, text=True)
    return [tuple(map(float, line.split())) for line in output.splitlines()]


def compare_on_cpu(options, image, folder):
    cv2.setNumThreads(options.threads)
    print(f"{'':30}{'ours':>9}{'OpenCV':>9}{'ratio':>7}{'rounded':>9}{'ratio':>7}")
    for chain, (ours, _) in zip(
        options.chains, time_ours(options, image, options.chains, 1, folder), strict=True
    ):
        print(f"{chain:30}{ours:9.0f}", end="")
        for floats in (True, False):
            peer = time_peer(
                lambda step, floats=floats: opencv_step(step, image.dtype, floats),
                chain,
                image,
                options.seconds,
            )
            print(f"{peer:9.0f}{peer / ours:7.2f}", end="")
        print(flush=True)


def compare_on_gpu(options, image, folder):
    import cupy
    import torch

    count, white, wait = (1 << 28) // image.size, np.iinfo(image.dtype).max, torch.cuda.synchronize
    results = time_ours(options, image, options.chains, count, folder)
    source = torch.randint(255, (1 << 30,), dtype=torch.uint8, device="cuda")
    target = torch.empty_like(source)
    bandwidth = 2 * len(source) / best_time(lambda: (target.copy_(source), wait()), 0.02)
    count //= 4
    on_cupy = cupy.asarray(image)[None].repeat(count, 0)
    on_torch = torch.from_dlpack(on_cupy)[:, None]
    print(f"{torch.cuda.get_device_name()} copies {bandwidth / 1e3:.0f} GB/s")
    print(f"{'':30}{'ours':>9}{'of copy':>9}{'PyTorch':>9}{'CuPy':>9}{'ratio':>7}")
    for chain, (ours, output_bytes) in zip(options.chains, results, strict=True):
        share = image.size * (image.itemsize + output_bytes) / ours / bandwidth
        peers = [
            time_peer(lambda step, make=make: make(step, white), chain, frames, 0.005, wait) / count
            if options.peers
            else np.nan
            for make, frames in ((torch_step, on_torch), (cupy_step, on_cupy))
        ]
        print(f"{chain:30}{ours:9.2f}{share:9.0%}{peers[0]:9.2f}{peers[1]:9.2f}", end="")
        print(f"{np.fmin(*peers) / ours:7.1f}", flush=True)


def torch_search(image, fragment, count):
    """Normalised cross-correlation by FFT and each frame's maximum, as a CUDA graph."""
    import torch

    frame, pattern = (torch.tensor(a.astype(np.float32), device="cuda") for a in (image, fragment))
    frames = (frame - frame.mean()).repeat(count, 1, 1)
    size, side, valid = (512, 512), len(fragment), len(image) - len(fragment) + 1
    pattern -= pattern.mean()
    kernels = torch.stack([pattern / pattern.norm(), torch.ones_like(pattern)])
    spectra = torch.fft.rfft2(kernels, size).conj().resolve_conj()[:, None]

    def search():
        plain, squared = torch.fft.rfft2(torch.stack([frames, frames**2]), size)
        planes = torch.cat([plain * spectra, squared * spectra[1:]])
        products, sums, squares = torch.fft.irfft2(planes, size)[..., :valid, :valid]
        return (products * torch.rsqrt(squares - sums**2 / side**2)).flatten(1).argmax(1)

    search()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        best = search()
    return lambda: (graph.replay(), frames, spectra, divmod(best.tolist()[-1], valid))[-1]


def compare_search(options, image, count, folder):
    fragment = image[211:311, 123:223]
    cv2.setNumThreads(options.threads)
    pair = [a if a.dtype == np.uint8 else a.astype(np.float32) for a in (image, fragment)]

    def opencv_search():
        return cv2.minMaxLoc(cv2.matchTemplate(*pair, cv2.TM_CCOEFF_NORMED))[3][::-1]

    search = torch_search(image, fragment, count) if options.gpu else opencv_search
    assert search() == (211, 123)
    ours = time_ours(options, image, ["find=100"], count, folder)[0][0]
    peer = best_time(search, options.seconds) / count
    name = "PyTorch" if options.gpu else "OpenCV"
    print(f"find, 100×100 in 500×500, {8 * image.itemsize} bits, {count} at a time: ", end="")
    print(f"ours {ours:.1f}, {name} {peer:.1f}, ratio {peer / ours:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chains", nargs="*", default=CHAINS)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="on the GPU")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--sides", type=int, nargs="*", default=[512, 4096])
    parser.add_argument("--bits", type=int, nargs="+", default=[8, 16])
    parser.add_argument("--seconds", type=float, default=0.05, help="for each figure")
    parser.add_argument("--program", default=str(BUILD / "tests/bench/time-filters"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "5x5.txt", KERNEL)
        for side in options.sides:
            for bits in options.bits:
                print(f"\n{side}×{side}, {bits} bits")
                compare = compare_on_gpu if options.gpu else compare_on_cpu
                compare(options, picture(side, np.dtype(f"uint{bits}")), folder)
        for bits in options.bits:
            for count in (1, 64) if options.gpu else (1,):
                compare_search(options, picture(500, np.dtype(f"uint{bits}")), count, folder)


if __name__ == "__main__":
    main()

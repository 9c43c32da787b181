"""Movies with known motion, made without any of the product's code, and a judge of their tracks."""

import functools
import io

import numpy as np
import tifffile
from scipy import ndimage


class Texture:
    """A periodic random pattern of unit variance, which shifts exactly in the Fourier domain."""

    def __init__(self, grain, seed, size=256):
        noise = np.random.default_rng(seed).normal(size=(size, size))
        self.spectrum = ndimage.fourier_gaussian(np.fft.fft2(noise), grain)
        self.spectrum /= np.fft.ifft2(self.spectrum).real.std()

    def at(self, dx, dy, blur=0):
        spectrum = ndimage.fourier_gaussian(self.spectrum, blur) if blur else self.spectrum
        return np.fft.ifft2(ndimage.fourier_shift(spectrum, (dy, dx))).real


def beads(centres, size=256, sigma=2.0, brightness=1.0):
    centres, axis = np.asarray(centres, float), np.arange(size)
    along_x, along_y = (np.exp(-0.5 * ((axis - centres[:, [i]]) / sigma) ** 2) for i in (0, 1))
    return (along_y.T * brightness) @ along_x


def lattice(pitch, dx, dy, size=256):
    axis = np.arange(-10, size // pitch + 10) * pitch
    return beads([(x + dx, y + dy) for x in axis for y in axis], size, pitch / 6)


def record(frames, noise, seed=0, dtype=np.uint8):
    frames = np.asarray(frames, float)
    noisy = frames + np.random.default_rng([seed, 1]).normal(size=frames.shape) * noise
    return noisy.round().clip(0, np.iinfo(dtype).max).astype(dtype)


def wander(count, reach=3.0):
    t = np.arange(count)
    return np.stack([reach * np.sin(t * 0.21), 0.7 * reach * np.sin(t * 0.13)], 1)


def grid(first=48, last=176, step=32, size=32):
    axis = range(first, last + 1, step)
    return [(x, y, size, size) for y in axis for x in axis]


class Tracks:
    """The CSV's columns as arrays of frames × regions."""

    def __init__(self, text):
        self.text = text
        names, *rows = (line.split(",") for line in io.StringIO(text).read().splitlines())
        table = np.array(rows)
        regions = len(set(table[:, names.index("track_id")]))
        for name, column in zip(names, table.T, strict=True):
            if name not in ("status", "name", "time_source"):
                column = np.where(column == "", "nan", column).astype(float)
            setattr(self, name, column.reshape(-1, regions))
        self.shift = np.stack([self.dx, self.dy], -1)
        self.ok = self.status == "ok"

    def error(self, truth):
        truth = np.asarray(truth, float)
        return self.shift - (truth[:, None] if truth.ndim == 2 else truth)

    def check(self, truth, findable=True, share=0.97):
        """The promise: no ok row is over a pixel off, and nearly all that can be found is ok."""
        distance = np.linalg.norm(self.error(truth), axis=-1)
        wrong = self.ok & ~(distance <= 1)
        assert not wrong.any(), f"{wrong.sum()} wrong at {np.argwhere(wrong)[:8].tolist()}"
        findable = np.asarray(findable)
        findable = np.broadcast_to(
            findable[:, None] if findable.ndim == 1 else findable, wrong.shape
        )
        counts = {
            str(s): int(n)
            for s, n in zip(*np.unique(self.status[findable], return_counts=True), strict=True)
        }
        assert self.ok[findable].mean() >= share, counts


@functools.cache
def has_gpu(spiraltrack):
    return "cuda:0" in spiraltrack("devices").stdout


def track_file(spiraltrack, *arguments, **keywords):
    """Tracks on the CPU. Where there is a GPU, it must give the same text."""
    text = spiraltrack("track", *arguments, "--device", "cpu", **keywords).stdout
    if has_gpu(spiraltrack):
        other = spiraltrack("track", *arguments, "--device", "cuda", **keywords).stdout
        pairs = zip(text.splitlines(), other.splitlines(), strict=True)
        differing = [pair for pair in pairs if pair[0] != pair[1]]
        assert not differing, f"{len(differing)} rows differ on the GPU: {differing[:2]}"
    return Tracks(text)


def track(spiraltrack, folder, frames, boxes, *options, **keywords):
    path = folder / "movie.tif"
    tifffile.imwrite(path, frames, photometric="minisblack")
    regions = [word for box in boxes for word in ("--roi", ",".join(map(str, box)))]
    return track_file(spiraltrack, path, *regions, *options, **keywords)

"""What tracking is timed against. Each gives seconds a frame, on frames that are in its memory."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import cv2
import numpy as np
from programs import best_of


def cut(frame, box, margin=0):
    x, y, width, height = box
    return frame[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]


def as_opencv_takes(frames):
    return frames if frames.dtype == np.uint8 else frames.astype(np.float32)


def best_offset(pattern, window):
    return cv2.minMaxLoc(cv2.matchTemplate(window, pattern, cv2.TM_CCOEFF_NORMED))[3]


def on_threads(match, frames, boxes, threads, radius):
    cv2.setNumThreads(1)
    frames = as_opencv_takes(frames)
    # Few regions go round the frames again, so that every timing is long enough to trust.
    count = 2 + 2_000_000 // sum(max(width * height, 1024) for *_, width, height in boxes)

    def follow(share):
        for box in share:
            pattern = cut(frames[0], box)
            for frame in islice(cycle(frames[1:]), count):
                match(pattern, cut(frame, box, radius)[:-1, :-1])

    with ThreadPoolExecutor(threads) as pool:
        shares = [boxes[i::threads] for i in range(min(threads, len(boxes)))]
        return best_of(3, lambda: list(pool.map(follow, shares))) / count


def opencv(frames, boxes, threads, radius=16):
    """matchTemplate and minMaxLoc alone."""
    return on_threads(best_offset, frames, boxes, threads, radius)


def opencv_ecc(frames, boxes, threads, radius=16):
    """An affine findTransformECC alone, from where the region was marked, with no search."""
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-4)

    def fit(pattern, window):
        start = np.float32([[1, 0, radius], [0, 1, radius]])
        cv2.findTransformECC(pattern, window, start, cv2.MOTION_AFFINE, criteria, None, 1)

    return on_threads(fit, frames, boxes, threads, radius)


def fast_length(length):
    return min(n for odd in (1, 3, 5) for p in range(12) if (n := odd << p) >= length)


def pytorch_search(first, boxes, radius):
    """A function that searches a frame for boxes of one size, with one batch of FFTs."""
    import torch

    (width, height), side = boxes[0][2:], 2 * radius
    shape = fast_length(height + side - 1), fast_length(width + side - 1)
    corners = torch.tensor(boxes).cuda() - radius
    rows = (corners[:, 1, None] + torch.arange(shape[0]).cuda())[:, :, None] % first.shape[0]
    columns = (corners[:, 0, None] + torch.arange(shape[1]).cuda())[:, None] % first.shape[1]
    level = float(first.float().mean())
    patterns = first[rows, columns][:, radius : radius + height, radius : radius + width].float()
    patterns -= patterns.mean((1, 2), keepdim=True)
    spectra = torch.fft.rfft2(patterns, s=shape).conj().resolve_conj()

    def box_sums(values):
        table = torch.nn.functional.pad(values.cumsum(1).cumsum(2), (1, 0, 1, 0))
        low, high = table[:, height : height + side], table[:, :side]
        right, left = slice(width, width + side), slice(side)
        return low[:, :, right] - low[:, :, left] - high[:, :, right] + high[:, :, left]

    def search(frame):
        windows = frame[rows, columns].float() - level
        products = torch.fft.irfft2(torch.fft.rfft2(windows) * spectra, s=shape)[:, :side, :side]
        spread = box_sums(windows * windows) - box_sums(windows) ** 2 / (width * height)
        return (products * spread.rsqrt()).flatten(1).argmax(1)

    # Blank background in real footage matches anywhere.
    assert (search(first) == radius * side + radius).float().mean() > 0.5
    return search


def pytorch(frames, boxes, radius=16):
    """A batched FFT search in a CUDA graph."""
    import torch

    movie = torch.from_numpy(as_opencv_takes(frames)).cuda()
    by_size = defaultdict(list)
    for box in boxes:
        by_size[box[2:]].append(box)
    searches = [pytorch_search(movie[0], group, radius) for group in by_size.values()]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for frame in movie:
            for search in searches:
                search(frame)
    return best_of(5, lambda: (graph.replay(), torch.cuda.synchronize())) / len(movie)

"""`filter`, against float64."""

import cv2
import numpy as np
import pytest
import tifffile
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

PADDING = {
    "replicate": {"mode": "edge"},
    "mirror": {"mode": "reflect"},
    "wrap": {"mode": "wrap"},
    "constant": {"constant_values": 0},
    "inside": {"constant_values": np.nan},
}
SOBEL = np.outer([1, 2, 1], [-1, 0, 1])
MATRICES = {
    "mixed": np.random.default_rng(1).normal(size=(5, 5)).round(3),
    "positive": np.random.default_rng(2).random((13, 13)).round(3),
    "even": np.arange(16.0).reshape(4, 4) - 3,
    "hook": np.array([[1, 1, 0], [0, 0, 1], [0, 0, 0]]),
}


def windows(image, width, border):
    margins = (width // 2, (width - 1) // 2)
    return sliding_window_view(np.pad(image, margins, **PADDING[border]), (width, width))


def correlate(image, kernel, border):
    around = windows(image, len(kernel), border)
    present = ~np.isnan(around)
    if kernel.min() < 0:
        return (np.where(present, around, image[..., None, None]) * kernel).sum((2, 3))
    return np.nansum(around * kernel, (2, 3)) * kernel.sum() / (present * kernel).sum((2, 3))


def gauss(image, sigma, border):
    radius = int(4 * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return correlate(image, np.outer(taps, taps) / taps.sum() ** 2, border)


def expected_step(image, step, border):
    name, _, argument = step.partition("=")
    if name == "gauss":
        return gauss(image, float(argument), border)
    if name == "bandpass":
        return np.subtract(*(gauss(image, float(s), border) for s in argument.split(":")))
    if name == "box":
        return correlate(image, np.full((int(argument),) * 2, int(argument) ** -2.0), border)
    if name == "sharpen":
        return correlate(image, np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]]), border)
    if name == "kernel":
        return correlate(image, MATRICES[argument], border)
    if name == "sobel":
        return np.hypot(correlate(image, SOBEL, border), correlate(image, SOBEL.T, border))
    shape = MATRICES[argument] if argument in MATRICES else np.ones((int(argument),) * 2)
    shape = shape[::-1, ::-1] if name == "dilate" else shape
    ranked = np.sort(windows(image, len(shape), border)[..., shape > 0])
    count = (~np.isnan(ranked)).sum(-1)
    rank = {"erode": 0 * count, "median": count // 2, "dilate": count - 1}[name]
    return np.where(count, np.take_along_axis(ranked, rank[..., None], -1)[..., 0], image)


def expected(image, chain, border="replicate"):
    image = image.astype(float)
    for step in chain.split(","):
        with np.errstate(invalid="ignore"):
            image = np.where(np.isnan(image), np.nan, expected_step(image, step, border))
    return image


def noise(shape, dtype, seed=0):
    rng = np.random.default_rng(seed)
    if dtype != np.float32:
        return rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return np.where(rng.random(shape) < 0.02, np.nan, rng.normal(0, 100, shape)).astype(dtype)


def save(path, frames, colour=False):
    tifffile.imwrite(path, frames, photometric="rgb" if colour else "minisblack")


@pytest.fixture
def run(spiraltrack, tmp_path):
    """Filters frames and returns the result, or with a `status` the message."""
    for name, matrix in MATRICES.items():
        np.savetxt(tmp_path / name, matrix, "%g")

    def run_filter(frames, chain, *options, colour=False, status=0):
        save(tmp_path / "in.tif", frames, colour)
        arguments = ["in.tif", "--filter", chain, "-o", "out.tif", *options]
        result = spiraltrack("filter", *arguments, cwd=tmp_path, status=status)
        assert (tmp_path / "out.tif").exists() or status
        return result.stderr if status else tifffile.imread(tmp_path / "out.tif")

    return run_filter


@pytest.mark.parametrize("border", PADDING)
@pytest.mark.parametrize(
    "chain",
    [
        *("gauss=0.6", "gauss=1.5", "gauss=2.6", "box=3", "box=19", "sharpen", "bandpass=1:2.5"),
        *("kernel=mixed", "kernel=positive", "kernel=even", "sobel"),
        *("median=3", "median=5", "median=7", "median=19", "erode=3", "dilate=5", "erode=21"),
        *("erode=hook", "dilate=hook", "median=3,gauss=1,dilate=3,median=5,sobel"),
    ],
)
def test_neighbourhoods_agree_with_float64(run, chain, border):
    cases = [
        ((29, 70), np.uint8),
        ((3, 2), np.uint16),
        ((25, 37), np.float32),
        ((9, 41), np.uint16),
    ]
    for shape, dtype in cases:
        image = noise(shape, dtype)
        truth = expected(image, chain, border)
        scale = max(np.nanmax(np.abs(truth)), np.nanmax(np.abs(image)))
        ranks = chain.startswith(("median", "erode", "dilate")) and "," not in chain
        result = run(image, chain, "--border", border)
        assert result.dtype == (dtype if ranks else np.float32)
        np.testing.assert_allclose(result, truth, rtol=0, atol=0 if ranks else 2e-6 * scale)


def test_the_default_border_and_the_kernels_are_scipys(run):
    image = noise((40, 50), np.uint8)
    truth = ndimage.gaussian_filter(image.astype(float), 1.3, mode="nearest")
    np.testing.assert_allclose(run(image, "gauss=1.3"), truth, atol=1e-4)
    dot = np.pad(np.uint8([[1]]), 2)
    assert np.array_equal(run(dot, "dilate=hook")[1:4, 1:4], MATRICES["hook"])


def test_a_weak_signal_survives(run):
    signal = np.zeros((60, 60))
    signal[25:35, 25:35] = 1
    result = run((30000 + signal).astype(np.uint16), "gauss=2,bandpass=1:4")
    np.testing.assert_allclose(result, expected(signal, "gauss=2,bandpass=1:4"), atol=0.015)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_pixel_by_pixel(run, tmp_path, dtype):
    frames, other, white = noise((2, 21, 45), dtype), noise((21, 45), dtype, 1), np.iinfo(dtype).max
    save(tmp_path / "dark, 1.tif", other)
    assert np.array_equal(run(frames, "invert"), white - frames)
    assert np.array_equal(run(frames, "scale=2.5"), frames * 2.5)
    assert np.array_equal(run(frames, r"add=dark\, 1.tif"), frames + other.astype(int))
    assert np.array_equal(run(frames, r"subtract=dark\, 1.tif"), frames - other.astype(int))
    for level in (-1, 0, int(frames[0, 0, 0]), 99.5, 1e6):
        assert np.array_equal(run(frames, f"threshold={level}"), (frames > level) * white)
    assert np.array_equal(run(frames, "scale=0.5,threshold=50,invert"), (frames <= 100) * white)


@pytest.mark.parametrize(("dtype", "offset"), [(np.uint8, 0), (np.uint16, 30000), (np.float32, -7)])
def test_each_frames_level_is_otsus(run, dtype, offset):
    rng = np.random.default_rng(3)
    means = np.where(rng.random((3, 50, 70)) < 0.3, [[[120]], [[160]], [[200]]], 70)
    frames = rng.normal(means, 15).clip(0, 255).astype(np.uint8)
    result = run(frames.astype(dtype) + dtype(offset), "threshold")
    for frame, binary in zip(frames, result, strict=True):
        assert np.array_equal(binary > 0, cv2.threshold(frame, 0, 255, cv2.THRESH_OTSU)[1] > 0)
    assert not run(np.full((9, 9), 7, dtype), "threshold").any()


def test_edges_are_thin_closed_and_in_place(run):
    y, x = np.mgrid[:90, :100]
    distance = np.hypot(x - 48.3, y - 44.6) - 30
    image = 120 - 60 * np.tanh(distance) + np.random.default_rng(4).normal(0, 3, x.shape)
    edges = run(image.astype(np.uint8), "edges")
    assert set(np.unique(edges)) == {0, 255}
    assert np.abs(distance[edges > 0]).max() < 1
    assert ndimage.label(edges == 0)[1] == 2
    assert not run(image.astype(np.uint8), "edges=2000").any()


def test_background_leaves_what_moves(run):
    still = noise((30, 70), np.uint8) // 2
    moving = np.zeros((40, 30, 70), np.uint8)
    for frame in range(40):
        moving[frame, 10:15, frame : frame + 5] = 100
    assert np.array_equal(run(still + moving, "background"), moving)
    assert np.array_equal(
        run(still + moving, "invert,background=9", "--frames=5:6"), -1.0 * moving[5:7]
    )
    few = noise((6, 9, 40), np.uint16)
    assert np.array_equal(run(few, "background"), few - np.median(few, 0))
    assert "at least 3" in run(still, "background", status=1)


def test_colour(run):
    frames = noise((2, 24, 31, 3), np.uint8)
    blurred = run(frames, "gauss=1", "--colour", colour=True)
    np.testing.assert_allclose(blurred[1, 2], expected(frames[1, ..., 2], "gauss=1"), atol=1e-4)
    assert run(frames, "gauss=1", colour=True).shape == (2, 24, 31)
    for border in PADDING:
        for chain in ("erode=5", "dilate=3", "dilate=hook"):
            result = run(
                frames[0], f"invert,{chain},invert", "--colour", "--border", border, colour=True
            )
            weights = [299, 587, 114]
            truth = expected((255 - frames[0]) @ weights, chain, border)
            assert np.array_equal((255 - result) @ weights, truth)
            colours = {*map(tuple, frames[0].reshape(-1, 3)), (255, 255, 255)}
            assert {*map(tuple, result.reshape(-1, 3))} <= colours


@pytest.mark.parametrize("name", ["out.png", "out.jpg", "out.mkv"])
def test_other_formats_keep_the_inputs_scale(spiraltrack, tmp_path, name):
    image = ndimage.zoom(noise((6, 8), np.uint8) // 2, 8, order=1)
    save(tmp_path / "in.tif", image)
    spiraltrack("filter", "in.tif", "--filter=gauss=1,scale=1.5", "-o", name, cwd=tmp_path)
    spiraltrack("filter", name, "-o", "back.tif", cwd=tmp_path)
    error = tifffile.imread(tmp_path / "back.tif") - 1.5 * expected(image, "gauss=1")
    assert np.abs(error).max() <= 0.501 if name == "out.png" else np.abs(error).mean() < 2


def test_clipping_and_timing_are_reported(spiraltrack, tmp_path):
    image = noise((20, 20), np.uint8)
    save(tmp_path / "in.tif", image)
    arguments = ["in.tif", "--filter=median=1,scale=2", "--round", "--timing", "-o", "out.tif"]
    lines = spiraltrack("filter", *arguments, cwd=tmp_path).stderr.splitlines()
    assert [line.split()[0] for line in lines if " ms " in line] == ["median=1", "scale=2"]
    assert any("clipped" in line for line in lines)
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), np.minimum(2.0 * image, 255))


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1,0\n0,2,0\n0,0,-1\n",
        "\ufeff0,5;1;0\r\n;;\r\n0;2;0\r\n0;0;-1",
        "My kernel\n\n0,5\t1\t0\n0\t2\t0 # middle\n0\t0\t-1\n\n",
        "[[1/2, 1, 0],\r [0, 2, 0],\r [0, 0, \u22121]]",
    ],
)
def test_kernels_as_people_write_them(run, tmp_path, text):
    (tmp_path / "k.txt").write_bytes(text.encode())
    image = noise((8, 9), np.uint8)
    truth = ndimage.correlate(
        image.astype(float), [[0.5, 1, 0], [0, 2, 0], [0, 0, -1]], mode="nearest"
    )
    assert np.array_equal(run(image, " Kernel = k.txt ,"), truth)


@pytest.mark.parametrize(
    ("chain", "status", "message"),
    [
        ("blur=2", 2, "gauss=SIGMA"),
        ("gauss=1,5", 2, "point"),
        ("gauss", 2, "gauss=SIGMA"),
        ("gauss=nan", 2, "gauss=SIGMA"),
        ("gauss=1e9", 2, "at most"),
        ("median=4", 2, "odd"),
        ("bandpass=5:1", 2, "below LARGE"),
        ("sobel=3", 2, "form"),
        ("kernel=absent.txt", 1, "absent.txt"),
        ("kernel=ragged", 1, "line 2"),
        ("kernel=thousands", 1, "both points and commas"),
        ("kernel=in.tif", 1, "text file"),
        ("erode=mixed", 1, "0 and 1"),
        ("add=small.tif", 1, "4×3"),
    ],
)
def test_bad_chains_are_refused(run, tmp_path, chain, status, message):
    (tmp_path / "ragged").write_text("1 2\n3\n")
    (tmp_path / "thousands").write_text("0,5;1\n1.000;2\n")
    save(tmp_path / "small.tif", noise((3, 4), np.uint8))
    assert message in run(noise((8, 8), np.uint8), chain, status=status)
    assert not (tmp_path / "out.tif").exists()


def test_masks_paint_black_and_keep_colour(run, tmp_path):
    frames, labels = noise((20, 30, 3), np.uint8), noise((20, 30), np.uint16) % 3 * 500
    save(tmp_path / "mask.tif", labels)
    assert np.array_equal(
        run(frames, "", "--mask=mask.tif", colour=True), frames * (labels > 0)[..., None]
    )
    kept = run(frames[..., 0], "invert", "--mask=mask.tif", "--mask-label=500")
    assert np.array_equal(kept, ~frames[..., 0] * (labels == 500))
    assert "label 7" in run(frames[..., 0], "", "--mask=mask.tif", "--mask-label=7", status=1)


def test_a_mask_movie_stays_in_step(run, spiraltrack, tmp_path):
    frames = noise((300, 32, 48), np.uint8)
    masks = ndimage.zoom(noise((300, 4, 6), np.uint8) > 99, (1, 8, 8), order=0)
    save(tmp_path / "mask.tif", masks * np.uint8(255))
    spiraltrack("filter", "mask.tif", "-o", "mask.mp4", cwd=tmp_path)
    for mask in ("mask.tif", "mask.mp4"):
        assert np.array_equal(run(frames, "", "--mask", mask), frames * masks)
        assert np.array_equal(
            run(frames, "", "--mask", mask, "--frames=7:280:3"), (frames * masks)[7:281:3]
        )
    assert "300 frames" in run(frames[:299], "", "--mask=mask.tif", status=1)
    assert "48×32" in run(frames[:, :31], "", "--mask=mask.tif", status=1)


@pytest.mark.parametrize("device", ["cuda", "cuda:0,0"])
def test_gpus_give_the_cpus_bits(gpu, run, tmp_path, device):
    frames = noise((9, 70, 150), np.uint16)
    save(tmp_path / "mask.tif", frames % 7)
    options = ["median=3,background,gauss=1.5,sobel,dilate=hook", "--mask=mask.tif", "--timing"]
    assert np.array_equal(
        run(frames, *options, "--device", device), run(frames, *options, "--device=cpu")
    )

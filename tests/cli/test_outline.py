"""`outline`, against known shapes and contours."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from scipy import ndimage
from scipy.spatial import cKDTree

Y, X = np.mgrid[:160, :200]


@pytest.fixture
def outline(spiraltrack, tmp_path):
    """Returns each path's curves, as an array of curves × 4 × 2."""

    def run_outline(image, *options):
        tifffile.imwrite(tmp_path / "in.tif", image, photometric="minisblack")
        spiraltrack("outline", "in.tif", "-o", "out.svg", *options, cwd=tmp_path)
        paths = []
        for path in ElementTree.parse(tmp_path / "out.svg").findall(".//{*}path"):
            assert re.fullmatch(r"M \S+( C \S+ \S+ \S+)+ Z", path.get("d"))
            points = np.array(re.findall(r"(\S+),(\S+)", path.get("d")), float)
            assert np.array_equal(points[0], points[-1])
            paths.append(np.stack([points[i : i + 4] for i in range(0, len(points) - 1, 3)]))
        return paths

    return run_outline


def sampled(curves):
    t = np.linspace(0, 1, 800)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return (weights @ curves).reshape(-1, 2)


def kinks(curves):
    """The turn at each joint, in degrees."""
    leaving = (curves[:, 1] - curves[:, 0]) @ [1, 1j]
    arriving = np.roll((curves[:, 3] - curves[:, 2]) @ [1, 1j], 1)
    return np.abs(np.angle(leaving / arriving, deg=True))


@pytest.mark.parametrize("sharpness", [0.7, 1000])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_disc_takes_a_few_smooth_curves(outline, sharpness, sign):
    image = 120 + sign * 100 * np.tanh(sharpness * (60 - np.hypot(X - 90.3, Y - 80.6)))
    (curves,) = outline(image.astype(np.uint8))
    assert len(curves) <= 10
    assert np.abs(np.hypot(*(sampled(curves) - [90.3, 80.6]).T) - 60).max() < 0.75
    assert kinks(curves).max() < 1


def test_corners_stay_corners_and_holes_are_traced(outline):
    image = np.zeros(X.shape, np.uint8)
    image[20:100, 30:170], image[50:70, 60:100], image[130:, :40], image[5, 5] = 200, 0, 200, 200
    paths = outline(image)
    boxes = [(29.5, 19.5, 169.5, 99.5), (59.5, 49.5, 99.5, 69.5), (-0.5, 129.5, 39.5, 159.5)]
    assert len(paths) == 3
    for curves, box in zip(paths, boxes, strict=True):
        points = sampled(curves)
        assert len(curves) == 4
        np.testing.assert_allclose([*points.min(0), *points.max(0)], box, atol=0.3)
        np.testing.assert_allclose(kinks(curves), 90, atol=8)
    assert len(outline(image, "--min-area=0")) == 4


@pytest.mark.parametrize("tolerance", [0.05, 0.3, 1, 3])
@pytest.mark.parametrize("sigma", [1, 5])
def test_the_tolerance_holds_both_ways(outline, tolerance, sigma):
    image = np.pad(
        ndimage.gaussian_filter(np.random.default_rng(sigma).normal(size=(70, 90)), sigma), 2
    )
    image, level = image.astype(np.float32), 0.3 * image.std()
    crossings = []
    for axis in (0, 1):
        near, far = image - level, np.roll(image, -1, axis) - level
        points = np.argwhere(near * far < 0).astype(float)
        points[:, axis] += (near / (near - far + 1e-30))[near * far < 0]
        crossings.append(points[:, ::-1])
    crossings = np.vstack(crossings)
    paths = outline(image, f"--level={level}", f"--tolerance={tolerance}", "--min-area=0")
    points = np.vstack([sampled(curves) for curves in paths])
    assert cKDTree(points).query(crossings)[0].max() <= tolerance
    pairs = crossings[cKDTree(crossings).query_pairs(2**0.5, output_type="ndarray")]
    chords = np.linspace(pairs[:, 0], pairs[:, 1], 150).reshape(-1, 2)
    assert cKDTree(chords).query(points[::7])[0].max() <= tolerance
    if sigma == 5 and tolerance >= 0.3:
        assert sum(map(len, paths)) < len(crossings) / 8


def test_frames_filters_and_masks_apply(outline, tmp_path):
    discs = [100.0 * (np.hypot(X - x, Y - 80) < 20) for x in (40, 100, 160)]
    noise = np.random.default_rng(0).normal(500, 40, X.shape)
    frames = np.stack([discs[0] + noise, discs[1] + 50 * discs[2] + noise]).astype(np.uint16)
    tifffile.imwrite(tmp_path / "mask.tif", (X < 130).astype(np.uint8))
    (curves,) = outline(frames, "--frames=1", "--filter=gauss=2.5", "--mask=mask.tif")
    np.testing.assert_allclose(np.hypot(*(sampled(curves) - [100, 80]).T), 20, atol=2)
    assert outline(np.full((30, 30), 9, np.uint8)) == []


@pytest.mark.parametrize(("dtype", "level"), [(np.uint8, 255), (np.uint16, 7)])
def test_a_flat_frame_has_a_level_within_its_depth(spiraltrack, tmp_path, dtype, level):
    tifffile.imwrite(tmp_path / "in.tif", np.full((9, 9), 7, dtype))
    summary = spiraltrack("outline", "in.tif", "-o", "out.svg", cwd=tmp_path).stderr
    assert f"level {level}. Contours: 0" in summary

"""`find`, `track --like`, and tracking through filters and masks."""

import io

import numpy as np
import pytest
import tifffile
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage


def texture(shape, seed=0, sigma=1.5):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma)
    return (smooth - smooth.min()) / np.ptp(smooth)


def table(text):
    return np.genfromtxt(
        io.StringIO(text), delimiter=",", names=True, dtype=None, encoding=None, ndmin=1
    )


def save(path, frames):
    tifffile.imwrite(path, frames, photometric="minisblack")


def score_map(frame, fragment):
    pattern, rows = fragment - fragment.astype(float).mean(), []
    for windows in sliding_window_view(frame.astype(float), fragment.shape):
        centred = (windows - windows.mean((1, 2), keepdims=True)).reshape(len(windows), -1)
        rows.append(centred @ pattern.ravel() / np.linalg.norm(centred, axis=1))
    return np.array(rows) / np.linalg.norm(pattern)


def spots(centres, shape, sigma=2.0):
    y, x = np.mgrid[: shape[0], : shape[1]]
    return sum(np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / (2 * sigma**2)) for cx, cy in centres)


@pytest.fixture
def find(spiraltrack, tmp_path):
    def run_find(fragment, frames, *options, status=0):
        save(tmp_path / "part.tif", fragment)
        save(tmp_path / "in.tif", frames)
        result = spiraltrack("find", "part.tif", "in.tif", *options, cwd=tmp_path, status=status)
        assert status or result.stdout.startswith("frame,x,y,score\n")
        return result.stderr if status else table(result.stdout)

    return run_find


@pytest.mark.parametrize(
    ("dtype", "top"), [(np.uint8, 255), (np.uint16, 60000), (np.float32, 0.01)]
)
def test_the_best_places_and_their_scores_are_exact(find, dtype, top):
    frames = (texture((2, 90, 120), sigma=(0, 1.5, 1.5)) * top).astype(dtype)
    fragment = frames[1, 71:90, 96:120]
    rows = find(fragment, frames, "--count=6")
    for index, frame in enumerate(frames):
        scores = score_map(frame, fragment)
        scores[scores < ndimage.maximum_filter(scores, 3)] = -1
        for row in rows[rows["frame"] == index]:
            y, x = np.unravel_index(scores.argmax(), scores.shape)
            assert (row["x"], row["y"]) == (x + 11.5, y + 9)
            assert row["score"] == pytest.approx(scores[y, x], abs=2e-6)
            scores[max(y - 9, 0) : y + 10, max(x - 11, 0) : x + 12] = -1
    assert list(rows["frame"]) == [0] * 6 + [1] * 6
    assert rows[6].tolist() == (1, 107.5, 80, 1)


@pytest.mark.parametrize("level", ["c", "avx2", "avx512"])
def test_large_fragments_are_found_across_tiles(spiraltrack, tmp_path, level):
    frame = (50000 + 300 * texture((150, 1100))).astype(np.uint16)
    frame[:60, :300] = 7
    fragment = frame[100:131, 470:510]
    save(tmp_path / "part.tif", fragment)
    save(tmp_path / "in.tif", frame)
    found = spiraltrack(
        "find",
        "part.tif",
        "in.tif",
        "--min-score=0.2",
        cwd=tmp_path,
        env={"SPIRALTRACK_CPU": level},
    )
    with np.errstate(invalid="ignore"):
        scores = np.nan_to_num(score_map(frame, fragment))
    scores[scores < ndimage.maximum_filter(scores, 3)] = -1
    for row in table(found.stdout):
        y, x = np.unravel_index(scores.argmax(), scores.shape)
        assert row.tolist() == (0, x + 19.5, y + 15, pytest.approx(scores[y, x], abs=2e-6))
        scores[max(y - 15, 0) : y + 16, max(x - 19, 0) : x + 20] = -1
    assert scores.max() < 0.2


def test_a_dim_fragment_is_found_among_hot_pixels(find):
    frame = (30000 + 12 * texture((150, 150))).astype(np.uint16)
    fragment = frame[60:84, 70:94].copy()
    frame[5::25, 19::25] = 65535
    assert find(fragment, frame)[0].tolist() == (0, 81.5, 71.5, 1)
    assert find(fragment[:20], frame)[0].tolist() == (0, 81.5, 69.5, 1)


def test_other_depths_sizes_and_filters(find):
    frame = (255 * texture((560, 580))).astype(np.uint8)
    assert find(frame[9:539, 20:560], frame, "--count=1").tolist() == [(0, 289.5, 273.5, 1)]
    frame = frame[:200, :200]
    assert find(frame[9:50, 20:61], frame * np.uint16(200))[0].tolist() == (0, 40, 29, 1)
    assert find(frame[9:50, 20:61], frame, "--filter=gauss=1,sobel")[0].tolist() == (0, 40, 29, 1)
    assert find(frame, frame).tolist() == [(0, 99.5, 99.5, 1)]


def test_contours_match_whatever_the_light(find):
    shapes = (texture((200, 240), sigma=5) > 0.5).astype(float)
    fragment = (40 + 100 * shapes[80:140, 100:170]).astype(np.uint8)
    light = np.linspace(0, 80, 240) + np.random.default_rng(1).normal(0, 4, shapes.shape)
    rows = find(fragment, (130 - 70 * shapes + light).astype(np.uint8), "--metric=contour")
    assert (rows[0]["x"], rows[0]["y"]) == (134.5, 109.5)
    assert rows[0]["score"] > 0.8 > 0.6 > rows[1]["score"]


def test_masked_pixels_do_not_count(find, tmp_path):
    frame = (255 * texture((100, 100))).astype(np.uint8)
    fragment, mask = frame[30:60, 40:70].copy(), np.ones_like(frame)
    frame[35:50, 45:65], mask[35:50, 45:65] = 255, 0
    save(tmp_path / "mask.tif", mask)
    for scale in (np.uint8(1), np.uint16(99)):
        assert find(fragment, frame * scale, "--mask=mask.tif")[0].tolist() == (0, 54.5, 44.5, 1)


def test_what_cannot_be_searched_for_is_refused(find):
    frame = (255 * texture((40, 40))).astype(np.uint8)
    assert "equal" in find(np.ones((9, 9), np.uint8), frame, status=1)
    assert "fragment first" in find(frame, frame[:20], status=1)
    assert "contour" in find(frame, frame, "--metric=sad", status=2)


def test_all_like_this_one(spiraltrack, find, tmp_path):
    centres = [(x, y) for y in range(12, 100, 17) for x in range(10, 140, 16)]
    beads, rod = centres[:-3], [(x, 97) for x in range(104, 140)]
    noise = np.random.default_rng(2).normal(0, 3, (2, 110, 150))
    frames = (20 + 150 * spots(beads, (110, 150)) + 25 * spots(rod, (110, 150)) + noise).astype(
        np.uint8
    )
    rows = find(frames[0, 6:19, 4:17], frames[1], "--min-score=0.8")
    assert sorted(zip(rows["x"], rows["y"], strict=True)) == sorted(beads)
    save(tmp_path / "in.tif", frames)
    rows = table(spiraltrack("track", tmp_path / "in.tif", "--like=20,23,13,13").stdout)
    rows = rows[rows["frame"] == 0]
    assert sorted(zip(rows["x"], rows["y"], strict=True)) == sorted(beads)
    assert (rows[0]["x"], rows[0]["y"]) == (26, 29)


def track_behind_clutter(spiraltrack, folder, *options):
    """Dim texture moves a pixel a frame, behind a bright patch that the mask follows."""
    scene = 40 * texture((80, 140))
    frames = np.stack([np.roll(scene, shift, 1) for shift in range(12)])
    masks = np.ones(frames.shape, np.uint8)
    for index in range(12):
        patch = np.s_[index, 30 + index % 3 : 44 + index % 3, 50:62]
        frames[patch], masks[patch] = 255, 0
    save(folder / "in.tif", frames.astype(np.uint8))
    save(folder / "mask.tif", masks)
    arguments = ["in.tif", "--roi=36,20,40,40", "--mask=mask.tif", "--reference=5", *options]
    return table(spiraltrack("track", *arguments, cwd=folder).stdout)


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--filter=bandpass=0.8:4"],
        ["--filter=gauss=1"],
        ["--filter=median=3,gauss=1"],
        ["--filter=median=3", "--frames=1:11:2"],
    ],
)
def test_masked_clutter_holds_no_track_back(spiraltrack, tmp_path, options):
    rows = track_behind_clutter(spiraltrack, tmp_path, *options)
    assert set(rows["status"]) == {"ok"}
    np.testing.assert_allclose(rows["dx"], rows["frame"] - 5, atol=0.05)
    np.testing.assert_allclose(rows["dy"], 0, atol=0.05)


@pytest.mark.parametrize(
    ("dtype", "shape", "options"),
    [
        (np.uint8, (5, 130, 170), []),
        (np.uint8, (1, 130, 170), ["--metric=contour"]),
        (np.uint16, (3, 600, 1100), ["--count=40"]),
        (np.uint16, (3, 130, 170), ["--count=99", "--filter=gauss=1"]),
        (np.float32, (4, 250, 130), []),
        (np.uint8, (70, 90, 140), ["--count=2"]),
    ],
)
def test_the_gpu_finds_the_same(gpu, find, dtype, shape, options):
    frames = (250 * texture(shape, sigma=(0, 2, 2))).astype(dtype)
    if dtype != np.uint8:
        frames[1, 9, 9] = 65535 if dtype == np.uint16 else np.nan
    cpu, cuda = (
        find(frames[0, 40:90, 60:130], frames, "--min-score=0.05", "--count=10", *options, device)
        for device in ("--device=cpu", "--device=cuda")
    )
    assert cuda[0].tolist()[:3] == (0, 94.5, 64.5)
    assert cpu.tolist() == cuda.tolist()


def tied_scene(name):
    y, x = np.mgrid[:110, :150]
    tile = texture((17, 23))
    return {
        "copies": tile[y % 17, x % 23],
        "stripes": tile[0, x % 23],
        "slanted stripes": tile[0, (x + y) % 23],
        "ramp": x / 255,
        "mirrored": texture((110, 150), sigma=9)[y, np.minimum(x, 149 - x)],
    }[name]


def whole_number_matches(frame, fragment, count):
    """The documented list, from sums without rounding."""
    windows, pattern = sliding_window_view(frame.astype(int), fragment.shape), fragment.astype(int)
    n, t, w = pattern.size, pattern.sum(), windows.sum((2, 3))
    spread = (n * np.einsum("yxij,yxij->yx", windows, windows) - w * w).astype(float)
    products = n * np.einsum("yxij,ij->yx", windows, pattern) - t * w
    scores = products / np.sqrt(spread * (n * (pattern**2).sum() - t * t))
    ranks = np.argsort(-scores.ravel(), kind="stable").argsort().reshape(scores.shape)
    peaks = np.argwhere((ranks == ndimage.minimum_filter(ranks, 3)) & (scores > 0))
    kept = []
    for peak in sorted(peaks, key=lambda peak: ranks[*peak]):
        if all((2 * abs(peak - other) >= fragment.shape).any() for other in kept):
            kept.append(peak)
    return [(x + 15.5, y + 12.5) for y, x in kept[:count]]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("name", ["copies", "stripes", "slanted stripes", "ramp", "mirrored"])
def test_equal_scores_are_listed_in_reading_order(request, find, name, device):
    if device == "cuda":
        request.getfixturevalue("gpu")
    frame = np.rint(255 * tied_scene(name)).astype(np.uint8)
    fragment = frame[40:66, 59:91]
    for count in (1, 7):
        rows = find(fragment, frame, f"--count={count}", f"--device={device}")
        assert rows[["x", "y"]].tolist() == whole_number_matches(frame, fragment, count)


@pytest.mark.parametrize("name", ["copies", "slanted stripes", "mirrored"])
@pytest.mark.parametrize(
    "options", [["--min-score=0.1"], ["--filter=gauss=1.3"], ["--metric=contour"]]
)
def test_the_gpu_breaks_ties_alike(gpu, find, name, options):
    frame = (65535 * tied_scene(name)).astype(np.uint16)
    for fragment in (frame[30:76, 49:101], frame[40:52, 69:81]):
        cpu, cuda = (find(fragment, frame, *options, f"--device={d}") for d in ("cpu", "cuda"))
        assert cpu.tolist() == cuda.tolist() != []


def test_the_gpu_tracks_the_same_through_filter_and_mask(gpu, spiraltrack, tmp_path):
    cpu, cuda = (
        track_behind_clutter(spiraltrack, tmp_path, "--filter=median=3,gauss=1", f"--device={d}")
        for d in ("cpu", "cuda")
    )
    np.testing.assert_allclose(cuda["dx"], cpu["dx"], atol=0.001)

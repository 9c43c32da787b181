"""What users control: shapes, references, starts, manual positions, templates and motion."""

import numpy as np
import pytest
import tifffile
from scenes import Texture, grid, lattice, record, track, track_file, wander
from scipy import ndimage

BOX = (100, 90, 32, 32)
PATH = wander(40, 5)


@pytest.fixture
def follow(spiraltrack, tmp_path):
    return lambda frames, boxes, *options: track(spiraltrack, tmp_path, frames, boxes, *options)


@pytest.fixture(scope="module")
def clean():
    texture = Texture(1.5, 1)
    return np.array([128 + 30 * texture.at(*shift) for shift in PATH])


@pytest.fixture(scope="module")
def movie(clean):
    return record(clean, 2)


def zncc(a, b):
    return np.corrcoef(a.ravel().astype(float), b.ravel().astype(float))[0, 1]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_whole_pixels_match_a_brute_force_search(follow, clean, dtype):
    frames = record(clean[:8] * (1 if dtype == np.uint8 else 250), 2, dtype=dtype)
    boxes = [BOX, (40, 150, 9, 45)]
    tracks = follow(frames, boxes, "--subpixel", "none")
    for region, (x, y, width, height) in enumerate(boxes):
        for frame, picture in enumerate(frames):
            pattern = frames[0, y : y + height, x : x + width]
            score, dx, dy = max(
                (zncc(pattern, picture[y + j : y + j + height, x + i : x + i + width]), i, j)
                for i in range(-7, 8)
                for j in range(-7, 8)
            )
            assert tuple(tracks.shift[frame, region]) == (dx, dy)
            assert tracks.score[frame, region] == pytest.approx(score, abs=1e-4)


def test_sizes_from_5_to_512_in_one_run(follow):
    texture, path = Texture(1.2, 2, 560), wander(5, 3)
    frames = record([128 + 30 * texture.at(*shift) for shift in path], 1)
    boxes = [(20, 20, w, h) for w, h in [(5, 5), (512, 512), (5, 512), (33, 7), (257, 64)]]
    tracks = follow(frames, boxes)
    tracks.check(path, share=1)
    assert abs(tracks.error(path)[:, 1:]).max() < 0.02


def test_more_regions_than_one_group(follow, movie):
    tracks = follow(movie[:3], [], "--grid", "16,5", "--area", "10,10,236,236")
    assert tracks.ok.shape[1] > 3 * 512
    tracks.check(PATH[:3], share=1)


@pytest.mark.parametrize("radius", [1, 4, 17, 64])
def test_any_radius_gives_the_same_tracks(follow, movie, radius):
    assert abs(follow(movie, grid(), "--radius", radius).error(PATH)).max() < 0.04


@pytest.mark.parametrize(
    "shape", [("--ellipse", "96,96,64,64"), ("--polygon", "128,97,159,128,128,159,97,128")]
)
def test_only_the_pixels_inside_a_shape_count(follow, clean, shape):
    y, x = np.mgrid[:256, :256] - 127.5
    clutter = 128 + 100 * np.sign(Texture(1, 5).at(0, 0))
    frames = [
        np.where(np.hypot(x - dx, y - dy) < 33, 128 + (picture - 128) / 3, clutter)
        for picture, (dx, dy) in zip(clean, PATH, strict=True)
    ]
    tracks = follow(record(frames, 1), [], *shape)
    tracks.check(PATH, share=1)
    assert abs(tracks.error(PATH)).max() < 0.1


@pytest.mark.parametrize("how", ["mask", "nan"])
def test_excluded_pixels_do_not_hold_a_track_back(follow, tmp_path, clean, how):
    bars = np.broadcast_to(np.arange(256) % 20 < 3, (256, 256))
    tifffile.imwrite(tmp_path / "mask.tif", (~bars).astype(np.uint8))
    frames = record(128 + (clean - 128) / 4, 1).astype(np.float32)
    frames[:, bars] = 2000 if how == "mask" else np.nan
    tracks = follow(frames, grid(), *(["--mask", tmp_path / "mask.tif"] if how == "mask" else []))
    tracks.check(PATH, share=1)
    assert abs(tracks.error(PATH)).max() < 0.1


@pytest.mark.parametrize(("frames", "reference"), [("0:39", 17), ("0:39", 39), ("3:36:3", 21)])
def test_tracking_both_ways(follow, movie, frames, reference):
    first, last, step = [*map(int, frames.split(":")), 1][:3]
    repeats = movie.copy()
    repeats[[9, 17]] = repeats[[9 - step, 17 - step]]
    path = PATH.copy()
    path[[9, 17]] = path[[9 - step, 17 - step]]
    tracks = follow(repeats, grid(), "--frames", frames, "--reference", reference)
    planned = np.arange(first, last + 1, step)
    assert (tracks.frame[:, 0] == planned).all()
    assert (tracks.repeated[:, 0] == np.isin(planned, [9, 17])).all()
    assert abs(tracks.error(path[planned] - path[reference])).max() < 0.04


def test_an_averaged_reference_is_more_precise(follow):
    path = np.vstack([np.zeros((16, 2)), wander(20)])
    texture = Texture(1.5, 1)
    frames = record([128 + 30 * texture.at(*shift) for shift in path], 15)
    single, averaged = (
        follow(frames, grid(), "--reference", r).error(path)[16:] for r in ("0", "0:15")
    )
    assert averaged.std() < 0.8 * single.std()


def test_an_averaged_reference_passes_over_missing_pixels_and_noise(follow):
    frames = record([128 + 30 * Texture(1.5, 1).at(0, 0)] * 8, 2).astype(np.float32)
    frames[:, :, 128:] = record(np.full((8, 256, 128), 128), 5)
    frames[2] = np.nan
    tracks = follow(frames, [(40, 40, 32, 32), (180, 40, 32, 32)], "--reference", "0:3")
    assert tracks.ok[3:, 0].all()
    assert (tracks.status[:, 1] == "flat").all()


@pytest.mark.parametrize("reference", [0, 25])
def test_regions_start_on_their_own_frames(follow, movie, reference):
    late = ["--roi", "60,60,32,32", "--start", 10]
    tracks = follow(movie, [BOX], *late, "--reference", reference)
    assert (tracks.status[:10, 1] == "pending").all()
    assert abs(tracks.shift[10:, 1] - (PATH[10:] - PATH[10])).max() < 0.04
    assert abs(tracks.shift[:, 0] - (PATH - PATH[reference])).max() < 0.04


def test_a_start_that_is_not_tracked_is_refused(spiraltrack, tmp_path, follow, movie):
    follow(movie, [BOX])
    options = ["--roi", "60,60,32,32", "--start", 3, "--frames", "0:20:2"]
    assert "frame 3" in spiraltrack("track", tmp_path / "movie.tif", *options, status=2).stderr


def test_a_manual_position_ends_a_doubt(follow):
    path = wander(30, 1) + (np.arange(30) >= 10)[:, None] * [6, 0]
    frames = record([30 + 180 * lattice(12, *shift) for shift in path], 3)
    by_hand = (BOX[0] + 15.5, BOX[1] + 15.5) + path[20] + (1.5, -1)
    tracks = follow(frames, [BOX], "--manual", "20:{},{}".format(*by_hand))
    assert list(tracks.status[[9, 10, 19, 20, 21], 0]) == [
        "ok",
        "ambiguous",
        "ambiguous",
        "manual",
        "ok",
    ]
    assert (tracks.x[20, 0], tracks.y[20, 0]) == pytest.approx(by_hand, abs=1e-3)
    assert abs(tracks.error(path)[21:]).max() < 0.05


def test_a_manual_position_on_a_new_look_gets_a_new_template(follow, clean):
    other = Texture(1.5, 8)
    frames = record([*clean[:20], *(128 + 30 * other.at(*shift) for shift in PATH[20:])], 2)
    by_hand = (BOX[0] + 15.5, BOX[1] + 15.5) + PATH[25]
    tracks = follow(frames, [BOX], "--manual", "25:{},{}".format(*by_hand))
    assert (tracks.status[20:25] == "lost").all()
    assert tracks.ok[26:].all()
    assert abs(tracks.error(PATH)[26:]).max() < 0.05


def test_template_modes(follow, clean):
    other, angle = Texture(1.0, 8), np.linspace(0, np.pi / 2, 40)
    new = np.array([30 * other.at(*shift) for shift in PATH])
    frames = record(128 + ((clean - 128).T * np.cos(angle) + new.T * np.sin(angle)).T, 2)
    modes = {m: follow(frames, grid(), "--template", m) for m in ("auto", "fixed", "previous")}
    assert not modes["fixed"].ok[-1].any()
    assert modes["auto"].ok[-1].all()
    assert modes["previous"].ok.all()
    assert modes["previous"].score.min() > 0.97 > modes["auto"].score.min()


def test_a_score_floor(follow, clean):
    frames = record(clean, np.where(np.arange(40) % 10 == 5, 30, 2)[:, None, None])
    tracks = follow(frames, grid(), "--min-score", 0.9)
    assert (tracks.status[5::10] == "lost").all()
    assert np.delete(tracks.ok, np.s_[5::10], 0).all()


@pytest.mark.parametrize("motion", ["rigid", "affine"])
@pytest.mark.parametrize("noise", [2, 12])
def test_turning_and_stretching(follow, motion, noise):
    picture, centre = 128 + 30 * Texture(2, 3).at(0, 0), np.array([127.5, 127.5])
    angles, stretches = np.arange(30) * 1.5, 1 + np.arange(30) * 0.004 * (motion == "affine")
    frames, truth, boxes = [], [], grid(80, 144)
    places = np.array(boxes)[:, :2] + 15.5 - centre
    for angle, stretch in zip(np.radians(angles), stretches, strict=True):
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        matrix = turn @ np.diag([stretch, 1])
        back = np.linalg.inv(matrix)[::-1, ::-1]
        frames.append(
            ndimage.affine_transform(picture, back, centre - back @ centre, order=5, mode="wrap")
        )
        truth.append(places @ matrix.T - places)
    tracks = follow(record(frames, noise), boxes, "--motion", motion)
    tracks.check(np.array(truth), share=1)
    error = tracks.error(np.array(truth))[1:]
    assert error.std() < 0.006 * noise
    assert 1 / 1.5 < tracks.sigma_x[1:].mean() / error.std() < 1.5
    assert np.std(tracks.angle_deg - angles[:, None]) < 0.04 * noise
    if motion == "affine":
        assert np.std(tracks.scale_x - stretches[:, None]) < 0.0008 * noise


@pytest.mark.parametrize("region", [0, 1, 2])
def test_turning_parts_agree_with_dice(spiraltrack, data, region):
    folder = data / "known-shift/dice-mechanism"
    outlines = (folder / "dice-results/subset_defs.txt").read_text().split("begin vertices")[1:]
    polygon = ",".join(outlines[region].split("end")[0].split())
    dice = np.loadtxt(
        folder / f"dice-results/DICe_solution_{region}.txt", delimiter=",", skiprows=1
    )[:20]
    tracks = track_file(spiraltrack, folder, "--polygon", polygon, "--motion", "rigid")
    assert tracks.ok.all()
    # DICe follows a point of its own in each part.
    arm = complex(*(dice[0, 1:3] - (tracks.x[0, 0], tracks.y[0, 0])))
    ours = tracks.shift[:, 0] @ [1, 1j] + arm * (
        np.exp(1j * np.radians(tracks.angle_deg[:, 0])) - 1
    )
    assert abs(ours - dice[:, 3:5] @ [1, 1j]).max() < 0.3
    assert abs(tracks.angle_deg[:, 0] - np.degrees(dice[:, 5])).max() < 0.8

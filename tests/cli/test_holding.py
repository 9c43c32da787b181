"""With default settings no ok row is over a pixel off, and nearly all that is there is found."""

import os

import numpy as np
import pytest
from scenes import Texture, beads, grid, lattice, record, track, track_file, wander
from scipy import ndimage

SEED = int(os.environ.get("SPIRALTRACK_TEST_SEED", "1"))
GRAINS = [1.0, 1.5, 3.0]


@pytest.fixture
def follow(spiraltrack, tmp_path):
    return lambda frames, boxes, *options: track(spiraltrack, tmp_path, frames, boxes, *options)


@pytest.fixture
def rng():
    return np.random.default_rng(SEED)


def speckle(path, grain=1.5, seed=0):
    texture = Texture(grain, SEED + seed)
    return np.array([128 + 30 * texture.at(*shift) for shift in path])


def scattered(rng, count, apart, low=0, high=256):
    centres = []
    while len(centres) < count:
        centre = rng.uniform(low, high, 2)
        if all(np.linalg.norm(centre - other) > apart for other in centres):
            centres.append(centre)
    return np.array(centres)


def boxes_on(centres, size):
    return [(round(x) - size // 2, round(y) - size // 2, size, size) for x, y in centres]


def brownian(rng, start, count, step, closest):
    """Hard spheres in a box: a step that would come too close is not taken."""
    path = [start]
    for _ in range(count - 1):
        now = path[-1].copy()
        for i, move in enumerate(rng.normal(size=now.shape) * step):
            others = np.linalg.norm(np.delete(now, i, 0) - (now[i] + move), axis=1)
            if others.min() > closest and np.all(abs(now[i] + move - 128) < 110):
                now[i] += move
        path.append(now)
    return np.array(path)


@pytest.mark.parametrize("pitch", [8, 12, 15])
@pytest.mark.parametrize("motion", ["sway", "walk", "drift"])
def test_lattice(follow, rng, pitch, motion):
    path = {
        "sway": wander(80, 8),
        "walk": np.cumsum(rng.normal(size=(80, 2)) * pitch / 12, 0),
        "drift": np.arange(80)[:, None] * [0.45, -0.3] * np.ones(2),
    }[motion]
    path -= path[0]
    frames = record([30 + 180 * lattice(pitch, *shift) for shift in path], 4, SEED)
    follow(frames, grid(64, 160)).check(path)


@pytest.mark.parametrize("jump", [4.5, 6, 7, 8])
def test_a_lattice_that_jumps_about_half_a_period_is_not_trusted(follow, jump):
    path = wander(30, 1) + (np.arange(30) >= 15)[:, None] * [jump, 0]
    frames = record([30 + 180 * lattice(12, *shift) for shift in path], 4, SEED)
    follow(frames, grid(64, 160)).check(path, np.arange(30) < 15)


def test_surroundings_tell_which_period_a_stripe_moved_by(follow):
    path = wander(30, 1) + (np.arange(30) >= 15)[:, None] * [8, 0]
    texture = Texture(3, SEED)
    frames = [60 + 120 * lattice(12, *shift) + 8 * texture.at(*shift) for shift in path]
    follow(record(frames, 3, SEED), grid(64, 160)).check(path)


@pytest.mark.parametrize("size", [11, 15, 21])
@pytest.mark.parametrize("closest", [0, 8])
def test_identical_flickering_beads(follow, rng, size, closest):
    path = brownian(rng, scattered(rng, 50, 18, 20, 236), 150, 1.0, closest)
    frames = [20 + 150 * beads(now, brightness=rng.uniform(0.6, 1.4, 50)) for now in path]
    tracks = follow(record(frames, 4, SEED), boxes_on(path[0], size))
    # Beads that pass through each other cannot be told apart afterwards.
    apart = np.linalg.norm(path[:, :, None] - path[:, None], axis=-1) + 99 * np.eye(50)
    tracks.check(path - path[0], np.minimum.accumulate(apart.min(-1)) > 7.9)


@pytest.mark.parametrize("grain", GRAINS)
@pytest.mark.parametrize("cover", ["grey", "texture"])
def test_covered_and_back(follow, grain, cover):
    path, hidden = wander(100, 6), (np.arange(100) >= 30) & (np.arange(100) < 55)
    frames = speckle(path, grain)
    frames[hidden] = 90 if cover == "grey" else speckle(path[hidden][::-1], grain, 7)
    tracks = follow(record(frames, 3, SEED), grid())
    tracks.check(path, ~hidden)
    assert not tracks.ok[hidden].any()


@pytest.mark.parametrize("speed", [0.5, 2])
@pytest.mark.parametrize("cover", ["dark", "texture"])
def test_a_cover_that_slides_over_does_not_carry_regions_off(follow, speed, cover):
    count = int(260 / speed / 2)
    path = wander(count, 2)
    frames, sheet = speckle(path), Texture(1.5, SEED + 9)
    left = 60 + speed * np.arange(count)
    for frame, edge in zip(frames, left, strict=True):
        look = 128 + 30 * sheet.at(edge, 0) if cover == "texture" else np.full((256, 256), 30)
        under = np.clip(20 - abs(np.arange(256) - edge + 20), 0, 1)
        frame += under * (look - frame)
    clear = (left < 90 - 4) | (left - 40 > 90 + 36)
    follow(record(frames, 3, SEED), [(90, y, 32, 32) for y in range(16, 220, 20)]).check(
        path, clear
    )


@pytest.mark.parametrize("scene", ["speckle", "beads"])
def test_leaves_the_frame_and_returns(follow, rng, scene):
    t = np.arange(120)
    path = np.stack([70 * np.sin(np.pi * t / 119) ** 2, 6 * np.sin(t * 0.05)], 1)
    if scene == "speckle":
        world = Texture(1.5, SEED, 384)
        frames = [128 + 30 * world.at(*shift)[:256, :256] for shift in path]
        boxes = [(x, y, 32, 32) for x in (190, 215) for y in range(20, 200, 40)]
    else:
        centres = scattered(rng, 70, 18, -20, 250)
        frames = [20 + 150 * beads(centres + shift) for shift in path]
        boxes = boxes_on([c for c in centres if 190 < c[0] < 240 and 20 < c[1] < 230], 17)
    tracks = follow(record(frames, 3, SEED), boxes)
    left = np.array(boxes)[:, 0] + path[:, :1]
    tracks.check(path, left + boxes[0][2] <= 256)
    assert (tracks.status[left > 256] == "outside").all()


@pytest.mark.parametrize("others", [1, 30])
@pytest.mark.parametrize("step", [0.1, 1.0])
def test_a_bead_that_vanishes_is_not_replaced(follow, rng, others, step):
    start = scattered(rng, others + 1, 20, *((30, 226) if others > 1 else (90, 160)))
    path = brownian(rng, start, 200, step, 10)
    gone = max(others // 3, 1)
    frames = [20 + 150 * beads(now[gone * (i >= 20) :]) for i, now in enumerate(path)]
    tracks = follow(record(frames, 3, SEED), boxes_on(start[:gone], 15))
    tracks.check(path[:, :gone] - start[:gone], np.arange(200) < 20)
    assert (tracks.status[20:] == "lost").all()


@pytest.mark.parametrize("copies", [[(150, 40), (150, 100)], [(120, 60), (100, 130)]])
def test_two_copies_far_away_are_rivals(follow, copies):
    frames = [20 + 150 * beads([(60, 100)] if i < 20 else copies, 200, 3)[:140] for i in range(45)]
    follow(record(frames, 2, SEED), [(48, 88, 25, 25)]).check(np.zeros((45, 2)), np.arange(45) < 20)


def test_a_pillar_that_is_covered_returns_as_itself(follow):
    path, hidden = wander(80, 1), (np.arange(80) >= 30) & (np.arange(80) < 45)
    frames = np.array([30 + 180 * lattice(24, *shift) for shift in path])
    frames[hidden, 108:132, 108:132] = 30
    tracks = follow(record(frames, 3, SEED), [(110, 110, 21, 21)])
    tracks.check(path, ~hidden)


@pytest.mark.parametrize("scene", ["speckle", "beads"])
def test_bleaching_to_a_tenth(follow, rng, scene):
    path, fading = wander(150), np.geomspace(1, 0.1, 150)
    centres = scattered(rng, 25, 24, 20, 236)
    if scene == "speckle":
        light, boxes = 2 * speckle(path), grid()
    else:
        light, boxes = (
            np.array([20 + 600 * beads(centres + s) for s in path]),
            boxes_on(centres, 17),
        )
    frames = 100 + rng.poisson(light.clip(0) * fading[:, None, None])
    follow(frames.astype(np.uint16), boxes).check(path)


@pytest.mark.parametrize("grain", [1.0, 1.5])
@pytest.mark.parametrize("turns", [0.5, 1])
def test_a_look_that_changes(follow, grain, turns):
    count = int(200 * turns)
    path = wander(count)
    angle = np.pi / 2 * (1 - abs(np.linspace(-1, 2 * turns * 2 / 2 - 1, count)))[:, None, None]
    frames = 128 + np.cos(angle) * (speckle(path, grain) - 128)
    frames += np.sin(angle) * (speckle(path, grain, 5) - 128)
    tracks = follow(record(frames, 3, SEED), grid())
    tracks.check(path)
    if turns == 1:
        assert abs(tracks.error(path)[-1]).max() < 0.05


def test_a_few_grains_that_change_completely_are_given_up_before_they_creep(follow):
    path, angle = wander(100), np.linspace(0, np.pi / 2, 100)[:, None, None]
    frames = np.cos(angle) * (speckle(path, 3) - 128) + np.sin(angle) * (speckle(path, 3, 5) - 128)
    tracks = follow(record(128 + frames, 3, SEED), grid())
    tracks.check(path, np.arange(100) < 15)
    assert tracks.ok[-1].mean() < 0.2
    assert np.isfinite(tracks.dx).mean() > 0.97


@pytest.mark.parametrize(("template", "share"), [("auto", 0.9), ("fixed", 0.25)])
def test_a_scene_that_turns_does_not_creep(follow, template, share):
    picture, centre = speckle([(0, 0)])[0], np.array([127.5, 127.5])
    boxes, angles = grid(92, 140, 24, 24), np.arange(44)
    frames = [ndimage.rotate(picture, -angle, reshape=False, mode="wrap") for angle in angles]
    arms = (np.array(boxes)[:, :2] + 11.5 - centre) @ [1, 1j]
    moves = arms * (np.exp(1j * np.radians(angles))[:, None] - 1)
    tracks = follow(record(frames, 2, SEED), boxes, "--template", template)
    tracks.check(np.stack([moves.real, moves.imag], -1), share=share)


@pytest.mark.parametrize(("size", "grain", "noise"), [(12, 1.5, 2), (9, 1, 4), (9, 1, 8)])
def test_small_regions_are_not_found_in_another_scene(follow, size, grain, noise):
    path, hidden = np.arange(16)[:, None] * [0.7, -0.4], np.isin(np.arange(16), range(6, 11))
    frames = speckle(path, grain)
    frames[hidden] = speckle(path[hidden], grain, 5)
    tracks = follow(record(frames, noise, SEED), grid(32, 200, 14, size))
    tracks.check(path, ~hidden, share=0.95 if noise < 8 else 0.8)


@pytest.mark.parametrize("grain", [*GRAINS, 4.0])
@pytest.mark.parametrize("jump", [(60, 0), (-42, 43), (9, -11)])
def test_stage_jump(follow, grain, jump):
    path = wander(40) + (np.arange(40) >= 20)[:, None] * jump
    follow(record(speckle(path, grain), 3, SEED), grid(64, 160)).check(path)


@pytest.mark.parametrize("size", [15, 32])
def test_stage_jump_among_identical_beads(follow, rng, size):
    path = wander(40) + (np.arange(40) >= 20)[:, None] * [48, -36]
    centres = scattered(rng, 150, 13, -50, 300)
    frames = record([20 + 150 * beads(centres + shift) for shift in path], 3, SEED)
    inner = [c for c in centres if 20 < c[0] < 185 and 60 < c[1] < 235]
    follow(frames, boxes_on(inner, size)).check(path)


@pytest.mark.parametrize("scene", ["speckle", "lattice"])
def test_steady_acceleration(follow, scene):
    t = np.arange(31)
    path = np.stack([0.5 * t**2, 0.1 * t], 1)
    texture = Texture(1.5, SEED, 576)
    frames = [
        128 + 30 * texture.at(*s) if scene == "speckle" else 30 + 180 * lattice(12, *s % 12, 576)
        for s in path
    ]
    follow(record(np.array(frames)[:, :128], 3, SEED), grid(16, 80)).check(path)


@pytest.mark.parametrize("grain", GRAINS)
def test_black_and_blurred_frames(follow, grain):
    path, texture = wander(100), Texture(grain, SEED)
    blur = np.zeros(100)
    blur[[20, 50, 51, 52, 53, 54]] = [2.5, 1, 2, 2, 2, 1]
    frames = np.array(
        [128 + 30 * texture.at(*shift, b) for shift, b in zip(path, blur, strict=True)]
    )
    black = np.isin(np.arange(100), [10, 35, 36, 37, 70])
    frames = record(frames, 2, SEED) * ~black[:, None, None]
    tracks = follow(frames, grid())
    tracks.check(path, ~black)
    assert (tracks.status[black] == "lost").all()
    assert abs(tracks.error(path)[-1]).max() < 0.1


@pytest.mark.parametrize(("size", "grain"), [(13, 3), (16, 2), (21, 4)])
def test_blur_does_not_pass_for_a_shift_of_a_few_grains(follow, size, grain):
    path, texture, blur = wander(30), Texture(grain, SEED), np.zeros(30)
    blur[[10, 20, 21, 22]] = [3.5, 3, 4, 2.5]
    frames = [128 + 30 * texture.at(*shift, b) for shift, b in zip(path, blur, strict=True)]
    follow(record(frames, 1, SEED), grid(40, 200, 20, size)).check(path, blur == 0, share=0.9)


def test_the_noise_of_a_dark_frame_is_no_match(follow):
    path, dark = wander(40), np.arange(40) % 4 == 3
    frames = np.where(dark[:, None, None], 10, speckle(path, 1))
    follow(record(frames, 4, SEED), grid(30, 200, 12, 21)).check(path, ~dark)


@pytest.mark.parametrize("size", [9, 32, 70])
def test_nothing_to_track_is_flat(follow, size):
    frames = np.full((30, 256, 256), 100.0)
    frames[:, :, :100] = 400
    boxes = [(x, y, size, size) for x in (10, 110, 140, 170) for y in range(10, 180, 20)]
    assert (follow(record(frames, 5, SEED), boxes).status == "flat").all()


def test_specks_left_by_compression_are_flat(follow, rng):
    frames = 90 + (rng.random((10, 32, 32)) < 0.05).repeat(8, 1).repeat(8, 2)
    assert (follow(frames.astype(np.uint8), grid()).status == "flat").all()


def test_a_pattern_as_fine_as_noise_is_tracked(follow, rng):
    picture, path = rng.integers(0, 256, (256, 256)), wander(20, 9).round().astype(int)
    frames = record([np.roll(picture, shift, (1, 0)) for shift in path], 2, SEED)
    follow(frames, grid()).check(path, share=1)


@pytest.mark.parametrize("hot", [0, 300])
def test_five_levels_on_a_large_offset(follow, rng, hot):
    path = wander(50, 6)
    frames = record(30000 + (speckle(path) - 128) / 30 * 5 / 3, 1, SEED, np.uint16)
    y, x = rng.integers(0, 256, (2, hot))
    frames[:, y, x] = rng.integers(30100, 65536, hot)
    follow(frames, grid()).check(path)


def test_hot_pixels_in_eight_bits(follow, rng):
    path = wander(50, 6)
    frames = record(20 + (speckle(path, 2) - 128) / 8, 1.5, SEED)
    y, x = rng.integers(0, 256, (2, 200))
    frames[:, y, x] = 255
    frames[:, y[:30], (x[:30] + 1) % 256] = 255
    tracks = follow(frames, grid())
    tracks.check(path)
    assert np.nanstd(tracks.error(path)) < 0.08


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("width", [1, 2])
@pytest.mark.parametrize("defect", ["dead", "saturated", "offset"])
def test_bad_columns_and_rows(follow, dtype, width, defect):
    path = wander(40, 6)
    frames = record(100 + (speckle(path, 2) - 128) / 3, 2, SEED, dtype)
    for line in frames[:, :, 60 : 60 + width], frames[:, 125 : 125 + width], frames[:, 40:, 170]:
        line[:] = {"dead": 0, "saturated": np.iinfo(dtype).max, "offset": line + 40}[defect]
    tracks = follow(frames, grid())
    tracks.check(path)
    assert np.nanstd(tracks.error(path)) < 0.08


def test_a_bad_column_is_found_beside_missing_pixels(follow):
    path = wander(30, 5)
    frames = (100 + (speckle(path, 2) - 128) / 3).astype(np.float32)
    frames[:, :, 64], frames[:, :6] = 0, np.nan
    follow(frames, grid(48, 56, 8, 16)).check(path)


@pytest.mark.parametrize(("side", "sigma"), [(48, 0.5), (48, 0.6), (128, 0.5), (128, 0.7)])
def test_sharp_beads_are_not_taken_for_bad_lines(follow, rng, side, sigma):
    path, axis = np.arange(10)[:, None] * [0.3, 0.2], np.arange(23.5, side - 20, 40)
    centres = np.array([(x, y) for x in axis for y in axis])
    frames = rng.poisson([20 + 3000 * beads(centres + shift, side, sigma) for shift in path])
    tracks = follow(frames.astype(np.uint16), boxes_on(centres, 15))
    tracks.check(path, share=1)
    assert abs(tracks.error(path)).max() < 0.15


def test_a_thin_line_that_came_through_a_lens_is_kept(follow):
    path = wander(30)
    lines = [np.exp(-0.5 * ((np.arange(256) - 100 - shift) / 0.8) ** 2) for shift in path.ravel()]
    frames = [20 + 100 * (x + y[:, None]) for x, y in zip(lines[::2], lines[1::2], strict=True)]
    follow(record(frames, 2, SEED), [(85, 85, 31, 31)]).check(path, share=1)


def test_the_largest_float_means_no_data(follow, rng):
    path = wander(20)
    frames = speckle(path).astype(np.float32)
    frames[:, 70:74, 60:200] = -np.finfo(np.float32).max
    follow(frames, grid()).check(path)


def test_black_beyond_the_frame_holds_no_region(follow):
    path = wander(40, 5)
    frames = record(200 + (speckle(path, 3) - 128) / 6, 1, SEED)
    boxes = [(x, y, 24, 24) for x in (0, 3, 6, 30) for y in range(20, 200, 30)]
    follow(frames, boxes, "--border", "constant").check(path, np.array(boxes)[None, :, 0] == 30)


def test_a_faint_bead_beside_a_brilliant_one(follow):
    path = wander(40, 4)
    frames = [1000 + beads([(100, 100) + s, (118, 100) + s], brightness=[40, 60000]) for s in path]
    follow(record(frames, 2, SEED, np.uint16), [(94, 94, 13, 13)]).check(path)


@pytest.mark.parametrize("size", [15, 32, 50])
def test_regions_flush_with_the_corners(follow, size):
    path, world = wander(60, size / 6), Texture(1.5, SEED, 384)
    frames = record([128 + 30 * world.at(*shift)[:256, :256] for shift in path], 2, SEED)
    tracks = follow(frames, [(x, y, size, size) for x in (0, 256 - size) for y in (0, 256 - size)])
    tracks.check(path, share=1)
    assert abs(tracks.error(path)).max() < 2.4 / size


def test_no_creep_over_thousands_of_noisy_frames(follow, rng):
    texture, cycle = (
        Texture(1.5, SEED, 96),
        rng.uniform(-1, 1, (50, 2)) * (np.arange(50) > 0)[:, None],
    )
    clean = np.array([128 + 30 * texture.at(*shift) for shift in cycle])
    path = np.tile(cycle, (60, 1))
    tracks = follow(record(np.tile(clean, (60, 1, 1)), 20, SEED), grid(16, 48))
    tracks.check(path)
    error = tracks.error(path)
    assert abs(error[1:301].mean(0) - error[-300:].mean(0)).max() < 0.02


@pytest.mark.parametrize(("grain", "share"), [(0.8, 0.7), (1.2, 0.3), (2.0, 0)])
def test_frames_that_are_mostly_shot_noise(follow, rng, grain, share):
    path = wander(100)
    # A variance of 0.15 of the total makes the true peak score 0.15.
    light = 6 + np.sqrt(6 * 0.15 / 0.85) * (speckle(path, grain) - 128) / 30
    tracks = follow(rng.poisson(light.clip(0)).astype(np.uint8), grid())
    tracks.check(path, share=share)
    assert np.isfinite(tracks.dx).mean() > 0.8


def test_repeated_frames_are_marked_and_change_nothing(follow):
    path = wander(40, 10)
    frames, order = record(speckle(path), 3, SEED), np.repeat(np.arange(40), [1, 1, 2, 1, 3] * 8)
    plain, filled = follow(frames, grid()), follow(frames[order], grid())
    assert (filled.repeated[1:, 0] == (np.diff(order) == 0)).all()
    assert (filled.shift == plain.shift[order]).all()


def test_sarcomeres_do_not_slip(spiraltrack, data):
    movie = data / "footage/cardiomyocyte-a/sample_2.avi"
    tracks = track_file(spiraltrack, movie, "--grid", "32,16")
    distance = np.linalg.norm(tracks.shift, axis=-1)
    moving = np.nanpercentile(distance, 75, axis=1)
    rest = moving < moving.min() + 0.12 * np.ptp(moving)
    assert tracks.repeated[:, 0].sum() == 20
    assert rest[100:].sum() > 10
    assert distance[rest][tracks.ok[rest]].max() < 3
    for x, y in (240, 112), (336, 144):
        region = np.flatnonzero((tracks.x[0] == x + 15.5) & (tracks.y[0] == y + 15.5))
        assert tracks.ok[rest][:, region].mean() > 0.9

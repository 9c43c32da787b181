"""`measure`, on motion with known answers."""

import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import PROGRAM
from pytest import approx
from scipy import optimize, signal
from tracks_csv import make_tracks, read_output, summarise, twitches, write_tracks

# The share of a raised-cosine flank that lies above a tenth of its height.
ABOVE_TENTH = 1 - np.arcsin(np.sqrt(0.1)) / (np.pi / 2)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def csv(tmp_path):
    return tmp_path / "tracks.csv"


def along(values, direction):
    return (values[:, None] * np.array(direction))[:, None, :]


def test_velocity_follows_uneven_times_and_stops_at_gaps(spiraltrack, csv, rng):
    times = np.cumsum(rng.uniform(0.05, 0.2, 60))
    moved = along(times**2, (1.0, -0.5))
    moved[20:24] = np.nan
    status = np.where(np.isnan(moved[..., 0]), "lost", "ok").astype(object)
    status[40], moved[40] = "ambiguous", 99
    write_tracks(csv, moved, times=times, status=status, pixel_size=(0.5, 2.0))
    rows = read_output(spiraltrack("measure", "velocity", csv)).set_index("frame")
    assert set(rows.index) == set(range(60)) - {20, 21, 22, 23, 40}
    for first, end in (0, 20), (24, 40), (41, 60):
        expected = np.gradient(times[first:end] ** 2, times[first:end])
        assert rows.loc[first : end - 1, "vx_um_per_s"].values == approx(0.5 * expected, abs=2e-3)
        assert rows.loc[first : end - 1, "vy_um_per_s"].values == approx(-expected, abs=5e-3)


def test_repeated_frames_are_skipped_and_units_fall_back_to_frames(spiraltrack, csv):
    moved = along(np.arange(20.0), (3, 4))
    repeated = np.zeros((20, 1), int)
    moved[7], repeated[7] = moved[6], 1
    write_tracks(csv, moved, repeated=repeated)
    result = spiraltrack("measure", "velocity", csv)
    rows = read_output(result)
    assert 7 not in rows.frame.values
    assert rows.speed_px_per_frame.values == approx(5)
    assert "dx, dy" in result.stderr and "no time base" in result.stderr
    found = summarise(spiraltrack, "velocity", csv, "--fps", 10, "--pixel-size", "100nm")
    assert found.loc[("0", "mean_speed"), ["value", "unit", "time_source"]].tolist() == [
        approx(5),
        "um/s",
        "user",
    ]


def pillars(rng, times, reference=0):
    beat = twitches(times, period=1.25, rise=0.2, fall=0.4)
    moved = np.concatenate([along(beat, (1.5, 0)), along(beat, (-0.5, 0))], axis=1)
    centres = np.array([(100.5, 80.5), (300.5, 80.5)]) + moved[reference]
    return moved - moved[reference] + rng.normal(0, 0.004, moved.shape), centres


@pytest.mark.parametrize("reference", [0, 70], ids=["at rest", "at a peak"])
def test_beats_of_a_pair(spiraltrack, csv, rng, reference):
    times = np.arange(1000) / 100
    moved, centres = pillars(rng, times, reference)
    write_tracks(csv, moved, centres=centres, times=times, pixel_size=4, name=["left", "=right"])
    options = csv, "--pairs", "left:=right", "--stiffness", "2500nN/um"
    found = summarise(spiraltrack, "beats", *options).loc["left & =right"].value
    assert found.beats == 8
    assert found.rate == approx(48, rel=0.002)
    assert found.amplitude == approx(8, rel=0.01)
    assert found.force == approx(2.5 * 4, rel=0.01)
    assert found.contraction_time == approx(0.2 * ABOVE_TENTH, abs=0.01)
    assert found.relaxation_time == approx(0.4 * ABOVE_TENTH, abs=0.01)
    assert found.width == approx(0.3, abs=0.005)
    assert found.contraction_speed == approx(8 * np.pi / 2 / 0.2, rel=0.06)
    assert found.resting_distance == approx(800, abs=0.02)

    beats = read_output(spiraltrack("measure", "beats", *options))
    assert beats.peak_time_s.values == approx(0.7 + 1.25 * np.arange(8), abs=0.015)
    rows = read_output(spiraltrack("measure", "distance", *options))
    assert rows.shortening_um.values == approx(8 * twitches(times, 1.25, 0.2, 0.4), abs=0.1)
    assert rows.force_uN.values == approx(1.25 * rows.shortening_um.values, abs=1e-4)


@pytest.mark.parametrize("direction", [(0.6, 0.8), (-1, 0), (0.6, -0.8)])
@pytest.mark.parametrize(("fps", "noise"), [(15, 0.01), (30, 0.05), (500, 0.3)])
def test_beats_of_one_region_despite_noise_and_drift(spiraltrack, csv, rng, direction, fps, noise):
    times = np.arange(20 * fps) / fps
    moved = along(2 * twitches(times, 1.6, 0.3, 0.7) - 2, direction) + along(times, (0.1, 0.05))
    write_tracks(csv, moved + rng.normal(0, noise, moved.shape), times=times)
    found = summarise(spiraltrack, "beats", csv).loc["0"].value
    assert found.beats == 12
    assert found.rate == approx(37.5, rel=0.01)
    assert found.amplitude == approx(2, rel=0.07)
    assert found.contraction_time == approx(0.3 * ABOVE_TENTH, abs=0.05)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_undershoot_and_its_rebound_are_neither_rest_nor_beats(spiraltrack, csv, rng, sign):
    times = np.arange(480) / 60
    shape = 3 * twitches(times, 1.6, 0.15, 0.2, first=0.3) - 1.5 * twitches(
        times, 1.6, 0.1, 0.1, first=0.65
    )
    shape += 0.7 * twitches(times, 1.6, 0.05, 0.05, first=0.85) - 1.2 * twitches(
        times, 1.6, 0.05, 0.05, first=0.95
    )
    moved = along(shape, (sign, 0)) + rng.normal(0, 0.01, (480, 1, 2))
    found = summarise(spiraltrack, "beats", write_tracks(csv, moved, times=times)).loc["0"].value
    assert (found.beats, found.rate, found.amplitude) == approx((5, 37.5, 3), rel=0.01)


def test_a_gap_that_hides_a_beat_leaves_the_rate_alone(spiraltrack, csv, rng):
    times = np.arange(1000) / 100
    moved, centres = pillars(rng, times)
    moved[290:370, 1] = np.nan
    write_tracks(csv, moved, centres=centres, times=times)
    found = summarise(spiraltrack, "beats", csv, "--pairs", "0:1").loc["0 & 1"].value
    assert (found.beats, found.rate) == (7, approx(48, rel=0.002))


def test_one_beat_has_no_rate_and_noise_has_no_beat(spiraltrack, csv, rng):
    times = np.arange(25) / 30
    moved = rng.normal(0, 0.005, (25, 40, 2))
    moved[:, 0, 0] += twitches(times, 9, 0.2, 0.3, first=0.05)
    found = summarise(spiraltrack, "beats", write_tracks(csv, moved, times=times)).value
    assert found["0", "amplitude"] == approx(1, rel=0.03)
    assert np.isnan(found["0", "rate"])
    assert found[:, "beats"].drop("all").sum() == found["0", "beats"] == found["all", "beats"] == 1


def brownian(rng, times, regions, diffusion):
    steps = np.sqrt(2 * diffusion * np.diff(times, prepend=times[0]))
    return np.cumsum(rng.normal(size=(len(times), regions, 2)) * steps[:, None, None], axis=0)


def test_msd_equals_trackpy(spiraltrack, csv, rng):
    trackpy = pytest.importorskip("trackpy")
    times = np.arange(300) / 24
    moved = brownian(rng, times, 20, 3.0)
    moved[rng.random((300, 20)) < 0.1] = np.nan
    table = make_tracks(moved, times=times, pixel_size=0.35)
    table.to_csv(csv, index=False)
    rows = read_output(spiraltrack("measure", "msd", csv)).query("subject == '3' and lag <= 100")
    particle = table.query("track_id == 3 and status == 'ok'")
    expected = trackpy.msd(particle, 0.35, 24, max_lagtime=100)
    assert rows.msd_um2.values == approx(expected.msd.values, rel=1e-3)
    assert rows.lag_s.values == approx(expected.lagt.values, rel=1e-5)


@pytest.mark.parametrize(("regions", "frames"), [(1, 1500), (30, 100)])
def test_the_interval_of_diffusion_holds_the_truth(spiraltrack, csv, rng, regions, frames):
    errors, reaches = [], []
    for _ in range(20):
        times = np.cumsum(rng.choice([0.035, 0.045, 0.2], frames, p=[0.48, 0.48, 0.04]))
        moved = brownian(rng, times, regions, 2.0) + rng.normal(0, 0.1, (frames, regions, 2))
        found = summarise(spiraltrack, "msd", write_tracks(csv, moved, times=times)).loc["all"]
        errors.append(found.value.diffusion_coefficient - 2)
        reaches.append(found.high.diffusion_coefficient - found.value.diffusion_coefficient)
    assert found.value.tracks == regions
    assert (found.value.fit_from, found.value.fit_to) == approx((0.04, 0.2), rel=0.1)
    assert np.mean(errors) == approx(0, abs=0.06)
    assert np.sum(np.abs(errors) < reaches) >= 17
    assert np.mean(reaches) < 3.2 * np.std(errors)


def test_msd_removes_drift_and_leaves_the_references_out(spiraltrack, csv, rng):
    times = np.arange(500) / 10
    moved = brownian(rng, times, 23, 0.5)
    moved[:, :3] = rng.normal(0, 0.01, (500, 3, 2))
    write_tracks(csv, moved + brownian(rng, times, 1, 4.0), times=times)
    found = summarise(spiraltrack, "msd", csv, "--drift", "0-2").loc["all"].value
    assert found.tracks == 20
    assert (found.diffusion_coefficient, found.exponent) == approx((0.5, 1), rel=0.06)


@pytest.mark.parametrize("regions", [2, 4, 12])
def test_a_drift_from_few_diffusing_beads_adds_no_diffusion(spiraltrack, csv, rng, regions):
    times = np.arange(24000 // regions) / 10
    write_tracks(
        csv, brownian(rng, times, regions, 0.5) + brownian(rng, times, 1, 4.0), times=times
    )
    found = summarise(spiraltrack, "msd", csv, "--drift", "all").loc["all"].value
    assert found.diffusion_coefficient == approx(0.5, rel=0.06)


def test_spectrum_equals_scipy(spiraltrack, csv, rng):
    moved = np.round(rng.normal(0, 0.5, (1024, 1, 2)), 4)
    write_tracks(csv, moved, times=np.arange(1024) / 200)
    rows = read_output(spiraltrack("measure", "spectrum", csv, "--segment", 256))
    window = np.sin(np.pi * (np.arange(256) + 0.5) / 256) ** 2
    frequencies, power = signal.welch(moved[:, 0], 200, window, detrend="linear", axis=0)
    rows = rows[rows.subject == "0"]
    assert rows.frequency_hz.values == approx(frequencies)
    assert rows[["psd_x_px2_per_hz", "psd_y_px2_per_hz"]].values == approx(power, rel=1e-4)


@pytest.mark.parametrize("flaw", ["none", "gaps", "jitter"])
@pytest.mark.parametrize(("frames", "frequency"), [(300, 83.1), (5000, 12.34)])
def test_main_frequency_and_noise_floor(spiraltrack, csv, rng, flaw, frames, frequency):
    times = (np.arange(frames) + (flaw == "jitter") * rng.uniform(-0.2, 0.2, frames)) / 250
    moved = along(np.sin(2 * np.pi * frequency * times), (0.18, 0.24))
    moved = moved + rng.normal(0, 0.01, (frames, 12, 2))
    moved[(flaw == "gaps") & (rng.random((frames, 12)) < 0.1)] = np.nan
    found = summarise(spiraltrack, "spectrum", write_tracks(csv, moved, times=times)).value
    assert found[:, "main_frequency"].values == approx(frequency, abs=0.03)
    assert found[:, "amplitude"].values == approx(0.3, rel=0.02)
    assert found["all", "noise_rms"] == approx(0.01, rel=0.1)
    assert found["all", "noise_floor"] == approx(0.01 / np.sqrt(125), rel=0.1)


@pytest.mark.parametrize("frames", [100, 3000])
def test_noise_and_drift_have_no_main_frequency(spiraltrack, csv, rng, frames):
    times = np.arange(frames) / 100
    moved = np.concatenate([rng.normal(0, 0.01, (frames, 20, 2)), brownian(rng, times, 20, 1)], 1)
    found = summarise(spiraltrack, "spectrum", write_tracks(csv, moved, times=times)).value
    assert found[:, "main_frequency"].isna().all()


def test_a_vibration_below_the_noise_and_the_drift_is_found(spiraltrack, csv, rng):
    times = np.arange(2000) / 100
    moved = along(np.sin(2 * np.pi * 31 * times), (0.003, 0)) + rng.normal(0, 0.02, (2000, 64, 2))
    moved += brownian(rng, times, 1, 1e-4)
    found = summarise(spiraltrack, "spectrum", write_tracks(csv, moved, times=times)).value
    assert found["all", "main_frequency"] == approx(31, abs=0.03)
    assert found["all", "amplitude"] == approx(0.003, rel=0.15)


def test_states_are_the_nearest_convex_mixture(spiraltrack, csv, rng):
    shapes = rng.normal(0, 3, (4, 6, 2))
    weights = np.concatenate(
        [np.eye(4), rng.dirichlet(np.ones(4), 10), rng.normal(0.25, 1, (30, 4))]
    )
    moved = np.einsum("fs,sra->fra", weights, shapes)
    moved[9, 2] = np.nan
    write_tracks(csv, moved)
    rows = read_output(spiraltrack("measure", "states", csv, "--states", "a=0,b=1,c=2,wide open=3"))
    found = rows[["weight_a", "weight_b", "weight_c", "weight_wide open"]].values
    assert found[:14] == approx(weights[:14], abs=1e-4)
    assert rows.regions[9] == 5
    # A heavy extra row holds the sum at one.
    system = np.vstack([shapes.reshape(4, -1).T, np.full(4, 1e4)])
    for frame in range(14, len(weights)):
        expected, residual = optimize.nnls(system, np.append(moved[frame], 1e4))
        assert found[frame] == approx(expected, abs=1e-4)
        assert rows.residual_px[frame] == approx(residual / np.sqrt(6), abs=1e-3)


def test_a_csv_saved_again_gives_the_same_result(spiraltrack, csv, rng):
    times = np.arange(40) / 20
    moved = brownian(rng, times, 3, 1.0)
    moved[5:8, 1] = np.nan
    table = make_tracks(moved, times=times, pixel_size=0.25, name=["a;1", 'b "2"', "c,3"])
    table.to_csv(csv, index=False)
    expected = read_output(spiraltrack("measure", "velocity", csv))
    table = table[table.status == "ok"].sample(frac=1, random_state=1).iloc[:, ::-1]
    table = table.assign(status="OK", repeated="FALSE").rename(columns=str.title)
    text = table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    csv.write_bytes(f"Run 4\r\n\r\n{text};;;\r\n".encode("utf-8-sig"))
    found = read_output(spiraltrack("measure", "velocity", csv))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "arguments", "status", "message"),
    [
        (lambda table: pd.concat([table, table]), ["velocity"], 1, "second row"),
        (lambda table: table[:0], ["velocity"], 1, "no rows"),
        (lambda table: table.drop(columns="frame"), ["velocity"], 1, "frame"),
        (lambda table: table.assign(status="fine"), ["velocity"], 1, "not a status"),
        (lambda table: table.round({"time_s": 0}), ["velocity"], 1, "--fps"),
        (lambda table: table.assign(status="lost"), ["msd"], 1, "Too few"),
        (lambda table: table, ["beats", "--stiffness", "2"], 2, "--pixel-size"),
        (lambda table: table, ["beats", "--pairs", "0:7"], 2, "“7”"),
        (lambda table: table, ["msd", "--lags", "1:500"], 1, "too short"),
        (lambda table: table, ["states"], 2, "--states"),
        (lambda table: table, ["states", "--states", "a=0,b=99"], 2, "not tracked"),
        (lambda table: table, ["states", "--states", "a=3,b=3"], 1, "cannot tell"),
        (lambda table: table, ["speed"], 2, "velocity"),
    ],
)
def test_refusals(spiraltrack, csv, rng, change, arguments, status, message):
    times = np.arange(30) / 10
    change(make_tracks(brownian(rng, times, 2, 1.0), times=times)).to_csv(csv, index=False)
    output = csv.with_name("out.csv")
    assert message in spiraltrack("measure", *arguments, csv, "-o", output, status=status).stderr
    assert not output.exists()


def test_the_tracks_are_never_replaced(spiraltrack, csv):
    before = write_tracks(csv, np.zeros((5, 1, 2))).read_bytes()
    spiraltrack("measure", "velocity", csv, "-o", csv, status=1)
    assert csv.read_bytes() == before


@pytest.mark.parametrize("seed", range(8))
def test_degenerate_tracks_give_a_result_or_a_message(csv, seed):
    rng = np.random.default_rng(seed)
    frames, regions = [1, 2, 3, 9, 40, 200, 12, 70][seed % 8], rng.integers(1, 4)
    moved = rng.normal(0, rng.choice([0, 1e-4, 1, 1e6]), (frames, regions, 2))
    moved[rng.random((frames, regions)) < rng.choice([0, 0.5, 1], regions)] = np.nan
    times = np.cumsum(rng.choice([1e-6, 0.1, 1e5], frames, p=[0.05, 0.9, 0.05]))
    repeated = (rng.random((frames, 1)) < rng.choice([0, 0.6])).astype(int)
    write_tracks(csv, moved, times=times, repeated=repeated)
    options = ["--states", f"a=0,b={frames - 1}", *(["--drift", "all"] * rng.integers(2))]
    measures = "velocity", "distance", "beats", "msd", "spectrum", "states"
    commands = [["measure", name, csv, "--plot"] for name in measures]
    for command in [*commands, ["plot", csv, "--kind=dx,paths,field", "-o"]]:
        arguments = [PROGRAM, *command, csv.with_suffix(".svg"), *options, "-q"]
        result = subprocess.run(arguments, capture_output=True, text=True, check=False)
        assert result.returncode in (0, 1, 2), result.stderr
        assert result.stderr.count("\n") == (result.returncode > 0), result.stderr
        assert "nan" not in result.stdout and "inf" not in result.stdout

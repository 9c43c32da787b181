"""What every command shares: help, suggestions, exit statuses, names, and `track`'s own options."""

import json
import os
import pty
import re
import shlex
import subprocess

import numpy as np
import pytest
import tifffile
from conftest import PROGRAM, ROOT, run_program
from PIL import Image
from wells import boxes, pull, read_rows, write_well


def commands():
    listing = run_program("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.MULTILINE)


@pytest.fixture
def well(tmp_path):
    return write_well(tmp_path / "well.tif")


def test_every_command_of_the_interface_exists():
    promised = "track info filter find outline plot measure render batch synth devices"
    assert set(promised.split()) <= set(commands())


def test_help_opens_with_an_example_that_is_spelt_right(spiraltrack):
    for command in commands():
        text = spiraltrack(command, "--help").stdout
        assert text == spiraltrack("help", command).stdout
        heading, *examples = text.split("\n\n")[0].splitlines()
        assert heading == "Example:" and examples
        for example in examples:
            program, *words = shlex.split(example.split(" | ")[-1])
            assert program == "spiraltrack"
            assert spiraltrack(*words, "--help").stdout.startswith("Example:")


def test_version_is_the_changelogs(spiraltrack):
    version = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert spiraltrack("--version").stdout == f"spiraltrack {version}\n"


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("", "spiraltrack track"),
        ("trakc", "“track”"),
        ("TRACK", "“track”"),
        ("device", "“devices”"),
        ("xyzzy", "--help"),
        ("--verison", "--version"),
        ("track a.tif --raduis 3", "--radius?"),
        ("track a.tif --pixelsize=1um", "--pixel-size?"),
        ("track a.tif -roi 1,1,9,9", "--roi?"),
        ("track a.tif --out b.csv", "--output?"),
        ("track a.tif --xyzzy", "track --help"),
        ("track a.tif --roi", "needs a value"),
        ("track a.tif --roi 1,2,3", "1,2,3"),
        ("track a.tif --grid 9 --radius many", "many"),
        ("track a.tif --grid 9 --layout tall", "tall"),
        ("track a.tif --grid 9 --plot a.bmp", "a.bmp"),
        ("track --grid 9", "INPUT"),
        ("devices all", "“all”"),
    ],
)
def test_wrong_usage_exits_with_2_and_a_hint(spiraltrack, words, hint):
    result = spiraltrack(*words.split(), status=2)
    assert hint in result.stderr
    assert result.stdout == "" and result.stderr.count("\n") == 1


@pytest.mark.parametrize("content", [None, b"", b"Dear diary, today I tracked nothing.\n" * 40])
@pytest.mark.parametrize("name", ["bad.tif", "bad.mp4"])
def test_bad_input_gets_one_message(spiraltrack, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    result = spiraltrack("track", name, "--grid=9", "-o", "out.csv", status=1, cwd=tmp_path)
    assert name in result.stderr and result.stderr.count("\n") == 1
    assert not (tmp_path / "out.csv").exists()


def test_tracking_needs_regions_in_the_frame(spiraltrack, well):
    assert "--roi" in spiraltrack("track", well, status=2).stderr
    outside = subprocess.run([PROGRAM, "track", well, "--roi=900,9,9,9"], capture_output=True)
    assert outside.returncode in (1, 2) and b"900" in outside.stderr and not outside.stdout


def test_info(spiraltrack, well, tmp_path):
    known = {"width": 192, "height": 128, "frames": 12, "bit_depth": 16, "channels": 1}
    known |= {"slices": 1, "positions": 1, "pixel_size_um": 0.5, "interval_s": 0.05}
    known |= {"time_source": "acquisition"}
    assert known.items() <= json.loads(spiraltrack("info", well, "--json").stdout).items()
    text = dict(line.split() for line in spiraltrack("info", well).stdout.splitlines())
    assert {name: str(value) for name, value in known.items()}.items() <= text.items()

    typed = json.loads(spiraltrack("info", well, "--json", "--interval=5min").stdout)
    assert (typed["interval_s"], typed["time_source"]) == (300, "user")
    Image.new("L", (20, 10)).save(tmp_path / "plain.png")
    plain = json.loads(spiraltrack("info", tmp_path / "plain.png", "--json").stdout)
    assert plain["pixel_size_um"] is plain["interval_s"] is plain["time_source"] is None


def test_without_a_card_none_is_listed_and_cuda_fails(spiraltrack, well):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    listing = spiraltrack("devices", env=hidden).stdout
    assert listing.startswith("cpu") and "cuda:" not in listing
    assert spiraltrack("track", well, *boxes(), "--device=cuda", env=hidden, status=1).stdout == ""


def test_track_writes_rows_and_one_summary_line(spiraltrack, well, tmp_path):
    result = spiraltrack("track", well, *boxes(), "--device=cpu", "-o", tmp_path / "out.csv")
    assert re.fullmatch(
        r"12 frames, 2 regions, 100\.0% ok, [\d.]+ frames/s on CPU \(.*\); time from the "
        r"acquisition metadata, 0\.05 s a frame; pixel size 0\.5 µm, from the metadata\n",
        result.stderr,
    )
    dx = np.array([float(row["dx"]) for row in read_rows(tmp_path / "out.csv")]).reshape(12, 2)
    np.testing.assert_allclose(dx, np.outer(pull(12, 2), [1, -1]), atol=0.03)
    piped = spiraltrack("track", well, *boxes(), "--quiet")
    assert (piped.stdout, piped.stderr) == ((tmp_path / "out.csv").read_text(), "")


def test_summary_names_each_choice(spiraltrack, tmp_path):
    stack = np.random.default_rng(0).integers(0, 255, (3, 4, 2, 32, 32), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "TZCYX"})
    line = spiraltrack("track", tmp_path / "a.tif", "--grid=32").stderr
    assert "1 region," in line
    assert line.endswith("no time base; no pixel size; channel 0 of 0–1; slice 0 of 0–3\n")
    options = ["--channel=1", "--slice=max", "--fps=4", "--pixel-size=160nm"]
    assert spiraltrack("track", tmp_path / "a.tif", "--grid=32", *options).stderr.endswith(
        "time set by the user, 0.25 s a frame; pixel size 0.16 µm, set by the user; "
        "channel 1 of 0–1; maximum of slices 0–3\n"
    )


def test_saved_project_repeats_the_run_and_options_override_it(spiraltrack, well, tmp_path):
    project = tmp_path / "run.spiraltrack"
    options = ["--frames=2:9", "--fps=7", "--save-project", project, "--plot", tmp_path / "a.png"]
    first = spiraltrack("track", well, *boxes(), *options).stdout
    assert np.asarray(Image.open(tmp_path / "a.png")).std() > 0
    assert spiraltrack("track", project).stdout == first
    changed = spiraltrack("track", project, "--frames=0:3", boxes()[1]).stdout
    assert changed == spiraltrack("track", well, "--frames=0:3", "--fps=7", boxes()[1]).stdout


@pytest.mark.parametrize("locale", ["C", "POSIX", "C.UTF-8", "xx_XX.missing"])
def test_any_name_works_in_any_locale(spiraltrack, tmp_path, locale):
    name = "-細胞 é:50%d"
    write_well(tmp_path / f"{name}.tif")
    here = {"cwd": tmp_path, "env": {"LC_ALL": locale}}
    options = [boxes()[0], "--name", "柱", "--pixel-size=0.2µm", "-o", f"{name}.csv"]
    spiraltrack("track", *options, "--", f"{name}.tif", **here)
    assert read_rows(tmp_path / f"{name}.csv")[0]["name"] == "柱"
    assert "“пропал.tif”" in spiraltrack("info", "пропал.tif", status=1, **here).stderr


def test_a_name_need_not_be_utf8(spiraltrack, tmp_path):
    movie = write_well(tmp_path / os.fsdecode(b"caf\xe9.tif"))
    spiraltrack("track", movie, *boxes(), "-o", movie.with_suffix(".csv"))
    assert len(read_rows(movie.with_suffix(".csv"))) == 24


def test_progress_shows_on_a_terminal(tmp_path):
    frames = np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8) + np.zeros((4000, 1, 1))
    tifffile.imwrite(tmp_path / "long.tif", frames.astype(np.uint8))
    screen, terminal = pty.openpty()
    words = [PROGRAM, "track", tmp_path / "long.tif", "--grid=9,1", "-o", os.devnull]
    with subprocess.Popen(words, stderr=terminal, env={**os.environ, "LC_ALL": "C"}) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"left" not in shown:
                shown += os.read(screen, 4096)
        finally:
            process.kill()
            os.close(screen)
    assert re.search(r"\r\x1b\[K[█░]{40} +\d+%  [\d:]+ left", shown.decode())

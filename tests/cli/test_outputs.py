"""An output appears whole or not at all, and never replaces an input."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import PROGRAM
from wells import boxes, read_rows, write_well

EARLIER = "an earlier result\n"


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    """Millions of rows: no test waits for its end."""
    movie = tmp_path_factory.mktemp("long") / "movie.tif"
    scene = np.random.default_rng(0).integers(0, 255, (21, 20), np.uint8)
    tifffile.imwrite(movie, np.tile([scene[1:], scene[:-1]], (30000, 1, 1)))
    return ["track", str(movie), "--grid=9,1", "--device=cpu"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def wait_until_writing(process, folder):
    while process.poll() is None:
        with contextlib.suppress(FileNotFoundError):
            for link in Path(f"/proc/{process.pid}/fd").iterdir():
                if link.readlink().parent == folder and link.stat().st_size > 1000:
                    return
        time.sleep(0.005)
    pytest.fail("the run ended before it could be stopped")


@pytest.mark.parametrize("earlier", [False, True])
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_stopped_run_leaves_nothing(long_job, tmp_path, ending, earlier):
    if earlier:
        (tmp_path / "out.csv").write_text(EARLIER)
    before = contents(tmp_path)
    words = ["env", "--default-signal", PROGRAM, *long_job, "-o", "out.csv", "--plot", "out.svg"]
    with subprocess.Popen(words, cwd=tmp_path) as process:
        wait_until_writing(process, tmp_path)
        process.send_signal(signal.Signals[ending])
    assert process.returncode == -signal.Signals[ending]
    assert contents(tmp_path) == before


def test_nohup_is_respected(long_job, tmp_path):
    words = ["env", "--default-signal", "--ignore-signal=HUP", PROGRAM, *long_job, "-o", "out.csv"]
    with subprocess.Popen(words, cwd=tmp_path) as process:
        wait_until_writing(process, tmp_path)
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == -signal.SIGTERM


def test_running_out_of_room_keeps_the_earlier_result(spiraltrack, long_job, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (tmp_path / "out.csv").write_text(EARLIER)
    result = spiraltrack(*long_job, "-o", tmp_path / "out.csv", status=1, preexec_fn=limit_files)
    assert "out.csv" in result.stderr and result.stderr.count("\n") == 1
    assert contents(tmp_path) == {"out.csv": EARLIER.encode()}


def test_a_full_disk_is_reported(long_job):
    for words in (long_job, ["info", long_job[1]], ["--help"]):
        with open("/dev/full", "w") as full:
            result = subprocess.run(
                [PROGRAM, *words], stdout=full, stderr=subprocess.PIPE, env={"LC_ALL": "C"}
            )
        assert result.returncode == 1 and b"No space left" in result.stderr


def test_a_closed_pipe_ends_the_run_quietly(long_job, tmp_path):
    words = [PROGRAM, *long_job, "--plot", "out.svg", "--save-project", "out.spiraltrack"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline().startswith(b"track_id,")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1 and contents(tmp_path) == {}


@pytest.mark.parametrize(
    "outputs",
    [
        "-o missing/out.csv",
        "-o .",
        "-o new/",
        "--output=",
        "--plot missing/out.svg",
        "-o out.csv --save-project missing/out.spiraltrack",
        "-o out.svg --plot ./out.svg",
    ],
)
def test_an_unwritable_output_fails_before_tracking(spiraltrack, long_job, tmp_path, outputs):
    result = spiraltrack(*long_job, *outputs.split(), status=1, cwd=tmp_path)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("option", ["-o", "--save-project"])
@pytest.mark.parametrize(
    "victim", ["well.tif", "soft", "hard", "rois.csv", "mask.tif", "dark.tif", "run.spiraltrack"]
)
def test_no_input_is_replaced(spiraltrack, tmp_path, option, victim):
    well = write_well(tmp_path / "well.tif", frames=2)
    (tmp_path / "soft").symlink_to(well)
    (tmp_path / "hard").hardlink_to(well)
    (tmp_path / "rois.csv").write_text("x,y,width,height\n35,45,31,31\n")
    for name in ("mask.tif", "dark.tif"):
        tifffile.imwrite(tmp_path / name, np.ones((128, 192), np.uint16))
    settings = ["--mask=mask.tif", "--filter=subtract=dark.tif", "--save-project=run.spiraltrack"]
    spiraltrack("track", "well.tif", *boxes(), *settings, cwd=tmp_path)

    before = contents(tmp_path)
    words = ["track", "run.spiraltrack", "--rois=rois.csv", option, victim]
    assert "is an input" in spiraltrack(*words, status=1, cwd=tmp_path).stderr
    assert contents(tmp_path) == before


def test_appending_to_the_movie_is_refused(tmp_path):
    well = write_well(tmp_path / "well.tif", frames=2)
    before = well.read_bytes()
    with open(well, "ab") as movie:
        result = subprocess.run([PROGRAM, "track", well, *boxes()], stdout=movie)
    assert result.returncode == 1 and well.read_bytes() == before


def test_replacing_keeps_links_and_permissions(spiraltrack, tmp_path):
    well = write_well(tmp_path / "well.tif", frames=2)
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.write_text(EARLIER)
    real.chmod(0o640)
    link.symlink_to(real)
    spiraltrack("track", well, *boxes(), "-o", link)
    assert link.is_symlink() and len(read_rows(real)) == 4
    assert real.stat().st_mode & 0o777 == 0o640
    assert set(contents(tmp_path)) == {"well.tif", "real.csv", "link.csv"}


def test_a_named_pipe_is_written_in_place(spiraltrack, tmp_path):
    well = write_well(tmp_path / "well.tif", frames=2)
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cat", tmp_path / "pipe"], stdout=subprocess.PIPE, text=True) as reader:
        spiraltrack("track", well, *boxes(), "-o", tmp_path / "pipe", timeout=60)
        assert reader.stdout.read() == spiraltrack("track", well, *boxes()).stdout

"""Runs and times the programs of the build folder, or else those on the path."""

import json
import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SPIRALTRACK_BUILD", ROOT / "build")).resolve()
DATA = Path(os.environ.get("SPIRALTRACK_DATA", ROOT.parent / "shared/data")).resolve()
CORES = len(os.sched_getaffinity(0))
SEARCH_PATH = os.pathsep.join([f"{BUILD}/src/cli", f"{BUILD}/tests/bench", os.environ["PATH"]])


def locate(program):
    return shutil.which(program, path=SEARCH_PATH)


def run(program, *arguments, env=None):
    command = [locate(program), *map(str, arguments)]
    environment = {**os.environ, "LC_ALL": "C", **(env or {})}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, f"{shlex.join(command)}\n{done.stderr}"
    return done


def seconds_of(function):
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def best_of(count, function):
    return min(seconds_of(function) for _ in range(count))


def time_program(*words, repeats, env=None):
    """From the start of `spiraltrack` to its end, writing tracks.csv."""
    runs = []
    for _ in range(repeats):
        Path("tracks.csv").unlink(missing_ok=True)
        began = time.perf_counter()
        summary = run("spiraltrack", *words, "-o", "tracks.csv", env=env).stderr
        runs.append(SimpleNamespace(seconds=time.perf_counter() - began, summary=summary))
    return min(runs, key=lambda done: done.seconds)


class Jobs:
    """A running time-jobs.c."""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([locate("time-jobs")], text=True, **pipes)

    def time(self, *words):
        print(shlex.join(map(str, words)), file=self.process.stdin, flush=True)
        return SimpleNamespace(**json.loads(self.process.stdout.readline()))

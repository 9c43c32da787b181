"""The NEON kernels, under emulation, against this machine's plain C and the truth."""

import shutil
import subprocess

import numpy as np
import pytest
from conftest import ROOT


def build_and_run(folder, compiler, flags, runner=()):
    program = folder / compiler
    common = ["-O1", "-ffp-contract=off", "-Wall", "-Werror", "-static", "-I", ROOT / "src"]
    source = ROOT / "tests/neon/follow.c"
    subprocess.run([compiler, *common, *flags, source, "-lm", "-o", program], check=True)
    return subprocess.run([*runner, program], check=True, capture_output=True, text=True).stdout


@pytest.mark.unsanitized
def test_neon_gives_the_same_bits(tmp_path):
    compiler, emulator = "aarch64-linux-gnu-gcc", "qemu-aarch64"
    if not (shutil.which(compiler) and shutil.which(emulator)):
        pytest.skip(f"needs {compiler} and {emulator}")
    neon = build_and_run(tmp_path, compiler, ["-march=armv8.2-a+dotprod"], [emulator])
    assert neon == build_and_run(tmp_path, "cc", [])
    rows = np.array([[float.fromhex(word) for word in line.split()] for line in neon.splitlines()])
    frame = np.arange(len(rows)) // 3
    assert (rows[:, 0] == 0).all()
    assert abs(rows[:, 1:3] - np.stack([frame**2 // 4, frame], 1)).max() < 0.05

"""Fixtures for tests that run the command line as a user would."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SPIRALTRACK", str(ROOT / "build/src/cli/spiraltrack"))
DATA = Path(os.environ.get("SPIRALTRACK_DATA", ROOT.parent / "shared/data"))


def run_program(*arguments, status=0, env=None, **options):
    result = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
        env={**os.environ, "LC_ALL": "C.UTF-8", **(env or {})},
        **options,
    )
    assert result.returncode == status, result.stderr
    return result


@pytest.fixture(scope="session")
def spiraltrack():
    """Runs the program, checks its exit status and returns the completed process."""
    return run_program


@pytest.fixture(scope="session")
def data():
    """The folder of public recordings, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the public test data is absent; set SPIRALTRACK_DATA")
    return DATA


@pytest.fixture(scope="session")
def gpu():
    if "cuda:0" not in run_program("devices").stdout:
        pytest.skip("no usable GPU")

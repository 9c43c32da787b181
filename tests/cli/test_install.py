"""The installed product, away from the checkout."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from wells import boxes, pull, read_rows, write_well

pytestmark = pytest.mark.unsanitized
BUILD = Path(PROGRAM).parents[2]


def run(*words, env=None, **options):
    environment = {**os.environ, "LC_ALL": "C.UTF-8", **(env or {})}
    result = subprocess.run(words, capture_output=True, text=True, env=environment, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    if not (BUILD / "build.ninja").exists():
        pytest.skip("the program under test is not in a build folder")
    folder = tmp_path_factory.mktemp("package")
    run(ROOT / "data/debian/make-package", BUILD, folder)
    return next(folder.glob("*.deb"))


@pytest.fixture(scope="module")
def root(package):
    run("dpkg-deb", "--extract", package, package.parent / "root")
    return package.parent / "root"


def only(root, pattern):
    (path,) = root.rglob(pattern)
    return path


def test_package_holds_everything_and_names_what_it_needs(package, root):
    wanted = ["man1/spiraltrack.1", "completions/spiraltrack", "cluster/Snakefile"]
    wanted += ["slurm/config.yaml", "docs/batch.md", "libspiraltrack.so", "spiraltrack.pc"]
    wanted += [f"{language}/LC_MESSAGES/spiraltrack.mo" for language in ("fr", "ja", "ru", "uk")]
    if (BUILD / "ui/spiraltrack-gui").exists():
        wanted += ["bin/spiraltrack-gui", "*.desktop", "*.metainfo.xml", "*.gschema.xml"]
    for pattern in wanted:
        assert only(root, pattern).stat().st_size > 0
    assert only(root, "*.h").name == "spiraltrack.h"
    # These caches belong to the whole system.
    assert not [*root.rglob("*.cache"), *root.rglob("gschemas.compiled")]

    depends = run("dpkg-deb", "--field", package, "Depends")
    for name in ("libavformat", "libswscale", "libtiff", "libglib"):
        assert name in depends
    run("dpkg-checkbuilddeps", "-I", "-d", depends.strip(), ROOT / "data/debian/control")


def test_installed_program_tracks_and_links_no_gtk(root, tmp_path):
    program = only(root, "bin/spiraltrack")
    write_well(tmp_path / "a.tif")
    run(program, "track", "a.tif", *boxes(), "-o", "a.csv", "--plot", "a.pdf", cwd=tmp_path)
    dx = [float(row["dx"]) for row in read_rows(tmp_path / "a.csv")]
    np.testing.assert_allclose(dx[::2], pull(12, 2), atol=0.03)
    libraries = run("ldd", program)
    assert "gtk" not in libraries and "cuda" not in libraries and str(ROOT) not in libraries


def test_library_exports_exactly_its_header(root):
    header = re.sub(r"/\*.*?\*/", "", only(root, "spiraltrack.h").read_text(), flags=re.DOTALL)
    symbols = run("nm", "--dynamic", "--defined-only", "-j", only(root, "libspiraltrack.so"))
    assert set(symbols.split()) == set(re.findall(r"\b(st_\w+)\(", header)) != set()


@pytest.mark.parametrize("language", [["-xc", "-std=c99"], ["-xc++"]])
def test_header_compiles_alone(root, language):
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    run("cc", *language, *strict, "-", input=f'#include "{only(root, "spiraltrack.h")}"\n')


def test_example_builds_against_the_installed_library(root, tmp_path):
    description, prefix = only(root, "spiraltrack.pc"), only(root, "bin").parent
    words = ["pkg-config", "--cflags", "--libs", "spiraltrack"]
    # Only our own prefix has moved, not that of GLib.
    moved = re.sub(r"(?m)^prefix=.*", f"prefix={prefix}", description.read_text())
    (tmp_path / "spiraltrack.pc").write_text(moved)
    flags = run(*words, env={"PKG_CONFIG_PATH": str(tmp_path)}).split()
    source = ROOT / "examples/push-frames.c"
    run("cc", "-Wall", "-Wextra", "-Werror", source, *flags, "-lm", "-o", tmp_path / "example")
    printed = run(tmp_path / "example", env={"LD_LIBRARY_PATH": str(description.parents[1])})
    moves = np.array(re.findall(r"dx (\S+), dy (\S+), ok", printed), float)
    np.testing.assert_allclose(moves, np.outer(range(10), [0.3, 0]), atol=0.01)


def options_of(command):
    return re.findall(r"^  (?:-., )?(--\S+)", run(PROGRAM, command, "--help"), re.MULTILINE)


def complete(*words):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _spiraltrack "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    return run("bash", "-c", script, "bash", ROOT / "data/completion.bash", PROGRAM, *words).split()


def test_completion():
    assert complete("tr") == ["track"]
    assert complete("track", "a.tif", "--sub") == ["--subpixel"]
    assert complete("track", "--motion", "") == ["translation", "rigid", "affine"]
    assert complete("batch", "--plot", "=", "p") == ["pdf", "png"]
    assert complete("track", "--mask", "") == complete("track", "") == []
    assert complete("info", "--") == options_of("info")


def test_manual_page_has_every_option(root):
    page = only(root, "spiraltrack.1")
    shown = subprocess.run(
        ["man", "--warnings", "-l", page],
        capture_output=True,
        text=True,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
    )
    assert shown.stderr == ""
    parts = re.split(r"(?m)^\.SS \\&spiraltrack (\w+)", page.read_text().replace(r"\-", "-"))
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    assert {*sections, "--help", "--version"} == set(complete(""))
    for command, section in sections.items():
        described = re.findall(r"\.TP\n\\fB\\&(?:-., )?(--[\w-]+)", section)
        assert [*described, "--quiet", "--help"] == options_of(command)

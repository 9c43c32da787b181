"""Messages follow the user's language; data never does."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT
from wells import boxes, write_well

LOCALES = ["fr_FR", "ja_JP", "ru_RU", "uk_UA"]
FRAMES = {"fr": "12 images", "ja": "12 フレーム", "ru": "12 кадров", "uk": "12 кадрів"}


@pytest.fixture(scope="module", params=LOCALES)
def locale(request, tmp_path_factory):
    """The environment of a real locale. Three of the four write 0,5 for a half."""
    folder, name = tmp_path_factory.mktemp("locale"), f"{request.param}.UTF-8"
    subprocess.run(["localedef", "-i", request.param, "-f", "UTF-8", folder / name], check=True)
    catalogues = str(Path(PROGRAM).parents[2] / "po")
    return {
        "LOCPATH": str(folder),
        "LC_ALL": name,
        "LANGUAGE": "",
        "SPIRALTRACK_LOCALE_DIR": catalogues,
    }


def test_files_are_the_same_in_every_locale(spiraltrack, locale, tmp_path):
    def results(folder, environment):
        write_well(folder / "a.tif", frames=100)
        here = {"cwd": folder, "env": environment}
        settings = [*boxes(), "--fps=12.5", "--pixel-size=0.16um", "--min-score=0.25"]
        spiraltrack("track", "a.tif", *settings, "-o", "a.csv", "--save-project=a.json", **here)
        spiraltrack(
            "batch",
            "a.tif",
            *settings,
            "--measure=beats,msd,spectrum,velocity,distance",
            "-o",
            "out",
            **here,
        )
        (folder / "info.json").write_text(spiraltrack("info", "a.tif", "--json", **here).stdout)
        files = [*folder.rglob("*.csv"), *folder.glob("*.json")]
        return {os.path.relpath(path, folder): path.read_bytes() for path in files}

    plain = results(tmp_path / "plain", {"LC_ALL": "C"})
    assert len(plain) == 10 and b",0.08," in plain["a.csv"]
    assert results(tmp_path / "local", locale) == plain


def test_messages_are_translated(spiraltrack, locale, tmp_path):
    summary = spiraltrack("track", write_well(tmp_path / "a.tif"), *boxes(), env=locale).stderr
    assert summary.startswith(FRAMES[locale["LC_ALL"][:2]])
    assert "Follow" not in spiraltrack("--help", env=locale).stdout


@pytest.mark.parametrize("language", FRAMES)
def test_catalogue_is_whole_and_marked(language):
    catalogue = ROOT / f"po/{language}.po"
    words = ["msgfmt", "--check", "--statistics", "-o", os.devnull, catalogue]
    result = subprocess.run(
        words, capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"}
    )
    assert re.fullmatch(r"\d{3,} translated messages\.\n", result.stderr), result.stderr
    assert "Machine-translated" in catalogue.read_text()

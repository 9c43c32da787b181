"""The desktop entry, metainfo, MIME type, icons and settings schema, by their own validators."""

import configparser
import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from driver import PROGRAM, ROOT

NAME = "org.spiraltrack.Spiraltrack"
SOURCES = ROOT / "data/desktop"
BUILT = PROGRAM.parents[1] / "data/desktop"

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="the window is not built")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_desktop_entry_is_valid_and_names_what_is_installed():
    assert run("desktop-file-validate", BUILT / f"{NAME}.desktop") == ""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(BUILT / f"{NAME}.desktop", encoding="utf-8")
    entry = parser["Desktop Entry"]
    assert entry["Exec"].split()[0] == PROGRAM.name
    for suffix in ("", "-symbolic"):
        icon = ElementTree.parse(SOURCES / f"{entry['Icon']}{suffix}.svg").getroot()
        assert icon.tag == "{http://www.w3.org/2000/svg}svg"


def test_metainfo_is_valid():
    command = ["appstreamcli", "validate", "--no-net", BUILT / f"{NAME}.metainfo.xml"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    faults = [line for line in result.stdout.splitlines() if line.startswith(("E:", "W:"))]
    assert faults or result.returncode == 0, result.stderr
    # Newer validators want a home page, and the project has none to name.
    assert [fault for fault in faults if "url-homepage-missing" not in fault] == []


def test_schema_compiles():
    assert run("glib-compile-schemas", "--strict", "--dry-run", SOURCES) == ""


def test_a_project_has_its_own_type(tmp_path):
    (tmp_path / "mime/packages").mkdir(parents=True)
    shutil.copy(SOURCES / f"{NAME}.mime.xml", tmp_path / "mime/packages")
    env = {**os.environ, "XDG_DATA_HOME": str(tmp_path)}
    run("update-mime-database", tmp_path / "mime", env=env)
    project = next((ROOT / "tests/projects").glob("*.spiraltrack"))
    report = run("gio", "info", "--attributes=standard::content-type", project, env=env)
    assert "application/x-spiraltrack-project" in report

"""A project repeats its run, wherever it is moved."""

import json

import numpy as np
import pytest
import tifffile
from scipy.ndimage import gaussian_filter, shift

OPTIONS = (
    "--auto 3 --ellipse 20,20,25,19 --name =left --start 3 --manual 5:33.3,29.1 "
    "--polygon 50.1,50,80,52.7,70,80 --reference 2 --frames 1:7 --fps 29.97 --radius 9 "
    "--pixel-size 100/285um --filter gauss=0.7,subtract=data/dark.tif --mask data/mask.tif"
)


@pytest.fixture
def lab(spiraltrack, tmp_path):
    """A folder with a movie, its tracks and their project."""
    lab = tmp_path / "lab"
    (lab / "data").mkdir(parents=True)
    (lab / "runs").mkdir()
    random = np.random.default_rng(3)
    scene = 2000 + 2000 * gaussian_filter(random.normal(size=(96, 128)), 1.5)
    frames = [shift(scene, (0.2 * frame, 0.6 * frame), mode="mirror") for frame in range(8)]
    tifffile.imwrite(lab / "data/50% a:b.tif", np.array(frames, np.uint16))
    tifffile.imwrite(lab / "data/dark.tif", random.integers(0, 50, scene.shape, np.uint16))
    tifffile.imwrite(lab / "data/mask.tif", (np.indices(scene.shape)[1] < 110).astype(np.uint8))
    outputs = ("-o", "tracks.csv", "--save-project", "runs/a.spiraltrack")
    spiraltrack("track", "data/50% a:b.tif", *OPTIONS.split(), *outputs, cwd=lab)
    return lab


def test_a_moved_project_repeats_the_run(spiraltrack, lab, tmp_path):
    moved = lab.rename(tmp_path / "моя папка")
    project = (moved / "runs/a.spiraltrack").rename(moved / "runs/no extension")
    assert str(tmp_path) not in project.read_text()
    assert spiraltrack("track", project).stdout == (moved / "tracks.csv").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "regions": "in a new form"}, "newer"),
        ({"format": "other"}, "not a Spiraltrack project"),
        ({"movie": ["gone.tif"]}, "gone.tif"),
        ({"settings": {"radius": 0}}, "--radius"),
        ({"settings": {"raduis": 8}}, "raduis"),
        ({"regions": [{"x": 1, "y": 2, "width": 30}]}, "Region 0: “height”"),
        ({"regions": [{"x": 1, "y": 2, "width": 9, "height": 9, "start": 3}]}, "“start”"),
    ],
)
def test_bad_projects_are_named(spiraltrack, lab, change, message):
    project = lab / "runs/a.spiraltrack"
    project.write_text(json.dumps(json.loads(project.read_text()) | change))
    assert message in spiraltrack("track", project, status=1).stderr


@pytest.mark.parametrize("text", ["", '{"format": "spiral', "[" * 100000], ids=len)
def test_damaged_projects(spiraltrack, tmp_path, text):
    (tmp_path / "a.spiraltrack").write_text(text)
    assert "a.spiraltrack" in spiraltrack("track", tmp_path / "a.spiraltrack", status=1).stderr

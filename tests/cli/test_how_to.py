"""Runs the commands of each how-to page on a movie with known answers, and checks real footage."""

import re
import shlex

import numpy as np
import pandas as pd
import tifffile
from conftest import ROOT
from pytest import approx
from scenes import Texture, beads, record
from tracks_csv import summarise
from wells import write_well


def follow_page(spiraltrack, name, folder):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / name).read_text(), re.S)
    for line in "".join(blocks).splitlines():
        program, *arguments = shlex.split(line)
        assert program == "spiraltrack"
        spiraltrack(*arguments, cwd=folder)
        for option, value in zip(arguments, arguments[1:], strict=False):
            assert option not in ("-o", "--plot", "--summary") or (folder / value).stat().st_size


def findings(path, subject):
    return pd.read_csv(path).query("subject == @subject").set_index("quantity").value


def test_pillars(spiraltrack, tmp_path):
    write_well(tmp_path / "tissue.tif", frames=80)
    follow_page(spiraltrack, "how-to-pillars.md", tmp_path)
    found = findings(tmp_path / "summary.csv", "left & right")
    assert (found.rate, found.amplitude, found.force) == approx((90, 16, 20), rel=0.01)
    assert pd.read_csv(tmp_path / "separation.csv").distance_um.max() == approx(320, abs=0.2)


def test_diffusion(spiraltrack, tmp_path):
    rng = np.random.default_rng(2)
    starts = np.array([(x, y) for y in range(28, 240, 40) for x in range(28, 240, 40)])
    own = np.cumsum(rng.normal(0, 0.4, (120, len(starts), 2)), axis=0)
    own[:, :3] = 0
    paths = own - own[0] + np.arange(120)[:, None, None] * (0.08, -0.05)
    movie = record([30 + 180 * beads(starts + moved) for moved in paths], 2)
    tifffile.imwrite(tmp_path / "beads.tif", movie)
    boxes = pd.DataFrame(starts - 6, columns=["x", "y"]).assign(width=13, height=13)
    boxes.to_csv(tmp_path / "beads.rois.csv", index=False)
    follow_page(spiraltrack, "how-to-diffusion.md", tmp_path)
    truth = (0.4 * 0.16) ** 2 / 2 * 20
    found = findings(tmp_path / "diffusion.csv", "all")
    assert (found.diffusion_coefficient, found.tracks) == (approx(truth, rel=0.08), 33)
    found = findings(tmp_path / "auto-diffusion.csv", "all")
    assert found.diffusion_coefficient == approx(truth, rel=0.2)


def test_stabilise(spiraltrack, tmp_path):
    channels = [Texture(2.5, seed, 128) for seed in (1, 2)]
    frames = [[20000 + 3000 * one.at(0.37 * t, -0.21 * t) for one in channels] for t in range(16)]
    metadata = {"axes": "TCYX", "finterval": 300, "unit": "um"}
    movie = record(frames, 10, dtype=np.uint16)
    tifffile.imwrite(
        tmp_path / "cells.tif", movie, imagej=True, metadata=metadata, resolution=(4, 4)
    )
    follow_page(spiraltrack, "how-to-stabilise.md", tmp_path)
    with tifffile.TiffFile(tmp_path / "still.tif") as file:
        still = file.asarray()
        assert file.imagej_metadata["finterval"] == approx(300)
        assert np.divide(*file.pages[0].tags["XResolution"].value) == approx(4)
    assert (still.shape, still.dtype) == (movie.shape, np.uint16)
    assert np.array_equal(still[0], movie[0])
    assert np.std((still.astype(float) - movie[0])[..., 10:-10, 10:-10]) < 20
    assert tifffile.imread(tmp_path / "one.tif").shape == (16, 2, 48, 48)


def test_vibrations(spiraltrack, tmp_path):
    texture = Texture(2, 3, 128)
    shifts = 0.02 * np.sin(2 * np.pi * 73 * np.arange(256) / 500)
    tifffile.imwrite(
        tmp_path / "membrane.tif", record([128 + 30 * texture.at(0, dy) for dy in shifts], 3)
    )
    follow_page(spiraltrack, "how-to-vibrations.md", tmp_path)
    found = findings(tmp_path / "vibration.csv", "all")
    assert (found.main_frequency, found.amplitude) == (approx(73, abs=0.2), approx(0.01, rel=0.1))
    assert found.noise_rms == approx(
        pd.read_csv(tmp_path / "grid.csv").groupby("track_id").dx_um.std().mean(), rel=0.2
    )


def test_real_cardiomyocyte(spiraltrack, data, tmp_path):
    csv = tmp_path / "cell.csv"
    spiraltrack(
        "track", data / "footage/cardiomyocyte-a/sample_2.avi", "--grid", "32,64", "-o", csv
    )
    rate = summarise(spiraltrack, "beats", csv).loc["all", "rate"]
    assert (rate.value, rate.time_source) == (approx(38, abs=1.5), "playback")


def test_real_micropillars(spiraltrack, data, tmp_path):
    csv = tmp_path / "pillars.csv"
    boxes = "--roi", "5,195,110,120", "--roi", "400,200,110,120"
    spiraltrack("track", data / "footage/micropillars", *boxes, "--reference", 8, "-o", csv)
    found = summarise(spiraltrack, "beats", csv).value
    assert (found["0", "beats"], found["0", "amplitude"]) == (1, approx(0.9, abs=0.15))
    assert np.isnan(found["0", "rate"])

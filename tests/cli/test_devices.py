"""Results depend neither on the instruction set, the threads, the batches nor the GPU."""

import numpy as np
import pytest
import tifffile
from scenes import Texture, beads, record, track, track_file, wander

REGIONS = [
    *("--grid", "32,40", "--roi", "0,0,9,5", "--roi", "150,100,45,70", "--roi=-6,170,21,33"),
    *("--roi", "20,20,65,33", "--ellipse", "90,90,41,27", "--ellipse", "200,0,17,17"),
    *("--polygon", "30,120,80,130,50,175"),
]
SETTINGS = {
    "bytes": (np.uint8, []),
    "words": (np.uint16, ["--reference", "9"]),
    "floats": (np.float32, ["--reference", "0:1"]),
    "narrow": (np.uint8, ["--radius", "5", "--subpixel", "none", "--border", "mirror"]),
    "wide": (np.uint16, ["--radius", "40", "--template", "previous"]),
    "rigid": (np.uint8, ["--motion", "rigid"]),
    "affine": (np.float32, ["--motion", "affine"]),
    "masked": (np.uint8, ["--mask", "mask.tif"]),
}


@pytest.fixture(scope="module", params=SETTINGS)
def job(request, tmp_path_factory):
    """A movie that takes the rules down every path: a jump, a cover, twins, a change of look."""
    dtype, options = SETTINGS[request.param]
    folder, rng = tmp_path_factory.mktemp("devices"), np.random.default_rng(3)
    path = wander(24, 4) + (np.arange(24) >= 14)[:, None] * [25, -19]
    first, second, centres = Texture(1.5, 1), Texture(2.5, 2), rng.uniform(0, 256, (120, 2))
    frames = np.array(
        [np.cos(i / 20) * first.at(*s) + np.sin(i / 20) * second.at(*s) for i, s in enumerate(path)]
    )
    frames[:, :, 170:] = [4 * beads(centres + shift)[:, 170:] - 2 for shift in path]
    frames[5:8, 60:130] = 0
    frames = (128 + 30 * frames)[:, :203, :229]
    if dtype == np.uint8:
        frames = record(frames, np.linspace(1, 12, 229))
        frames[:, 50, 50] = 255
    else:
        frames = record(90 * frames + 9000, 200, dtype=np.uint16).astype(dtype)
        frames[:, 70:200:9, 0:229:19] = 65535
    if dtype == np.float32:
        frames *= 1e-7
        frames[:, 100:104, 20:60] = np.nan
        frames[3, 10, 10] = np.inf
    frames[11] = frames[10]
    tifffile.imwrite(folder / "movie.tif", frames, photometric="minisblack")
    tifffile.imwrite(folder / "mask.tif", (first.at(99, 0)[:203, :229] < 1.5).astype(np.uint8))
    options = [folder / word if word.endswith(".tif") else word for word in options]
    return [folder / "movie.tif", *REGIONS, *options]


@pytest.fixture(scope="module")
def expected(spiraltrack, job):
    text = spiraltrack("track", *job, "--device", "cpu").stdout
    assert text.count(",ok,") > text.count("\n") / 3
    return text.splitlines()


@pytest.mark.parametrize("level", ["c", "avx2", "avx512"])
def test_every_instruction_set(spiraltrack, job, expected, level):
    options = ["--device", "cpu", "--threads", "3"]
    result = spiraltrack("track", *job, *options, env={"SPIRALTRACK_CPU": level})
    if f"({level}," not in result.stderr:
        pytest.skip(f"this processor lacks {level}")
    assert result.stdout.splitlines() == expected


@pytest.mark.parametrize("device", ["cuda", "cuda:0,0"])
def test_the_gpu(spiraltrack, gpu, job, expected, device):
    assert spiraltrack("track", *job, "--device", device).stdout.splitlines() == expected


def test_real_footage_on_the_gpu(spiraltrack, gpu, data):
    for folder in (data / "footage").iterdir():
        files = list(folder.iterdir())
        assert track_file(
            spiraltrack, files[0] if len(files) == 1 else folder, "--grid", "32"
        ).ok.any()


def test_ties_on_the_gpu(spiraltrack, gpu, tmp_path):
    """Blocks without noise score exactly alike along their sides, where the spiral decides."""
    blocks = np.random.default_rng(5).random((12, 5, 5)) < 0.3
    frames = (60 + 40 * blocks.repeat(48, 1).repeat(48, 2)).astype(np.uint8)
    assert np.isfinite(track(spiraltrack, tmp_path, frames, [], "--grid", "32,20").dx[1:]).any()


@pytest.mark.parametrize("reference", [0, 110])
def test_auto_moves_to_the_gpu_midway(spiraltrack, gpu, tmp_path, reference):
    """Few small regions start on the CPU, where a wide search of restless frames proves slow."""
    movie = tmp_path / "movie.tif"
    spiraltrack("synth", "-o", movie, "--frames", 120, "--motion", "walk", "--step", 3)
    job = ["track", movie, "--grid", "32,60", "--radius", 64, "--reference", reference]
    options = ["--threads", 1, "-o", tmp_path / "moved.csv"]
    moved = spiraltrack(*job, *options, env={"G_MESSAGES_DEBUG": "spiraltrack"})
    assert "on cuda:0" in moved.stderr and (moved.stdout + moved.stderr).count("Expecting") > 1
    assert (tmp_path / "moved.csv").read_text() == spiraltrack(*job, "--device", "cpu").stdout

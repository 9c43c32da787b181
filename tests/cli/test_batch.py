"""Whole plates, against wells whose pillars lie and move as the test decided."""

import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
import tifffile
from conftest import PROGRAM, ROOT
from PIL import Image
from scipy.ndimage import gaussian_filter
from wells import MARKED, boxes, pull, read_rows, write_well


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(spiraltrack, tmp_path):
    write_well(tmp_path / "marked.tif", seed=99)
    spiraltrack("track", "marked.tif", *boxes(), "--save-project=plate.spiraltrack")
    return "--project=plate.spiraltrack"


def start_of(name):
    rows = read_rows(f"out/{name}.csv")
    return [(float(row["x"]), float(row["y"])) for row in rows if row["frame"] == "0"]


def amplitude_of(name):
    return max(float(row["dx"]) for row in read_rows(f"out/{name}.csv"))


def summary():
    return {row["name"]: row for row in read_rows("out/summary.csv")}


def test_each_csv_is_what_track_writes(spiraltrack, tmp_path):
    movies = [write_well(tmp_path / f"A{n}.tif", amplitude=n, seed=n) for n in (1, 2, 3)]
    spiraltrack("batch", *movies, movies[0], *boxes(), "--plot=svg", "-o", "out")
    assert list(summary()) == ["A1", "A2", "A3"]
    for movie in movies:
        written = (tmp_path / f"out/{movie.stem}.csv").read_text()
        assert written == spiraltrack("track", movie, *boxes()).stdout
        assert written == spiraltrack("track", f"out/projects/{movie.stem}.spiraltrack").stdout
        assert "<svg" in (tmp_path / f"out/figures/{movie.stem}.svg").read_text()
        row = summary()[movie.stem]
        assert (row["result"], row["frames"], row["regions"]) == ("done", "12", "2")
        assert float(row["ok_share"]) == 1


def test_regions_are_found_afresh_in_each_well(spiraltrack, tmp_path, project):
    wells = {
        "same": MARKED,
        "shifted": ((75, 35), (155, 35)),
        "wider": ((35, 70), (140, 62)),
        # The left pillar now lies nearer to where the right one was marked.
        "far": ((95, 90), (172, 90)),
    }
    for seed, (name, centres) in enumerate(wells.items()):
        write_well(tmp_path / f"{name}.tif", centres, amplitude=1 + seed, seed=seed)
    spiraltrack("batch", *(f"{name}.tif" for name in wells), project, "-o", "out")
    for seed, (name, centres) in enumerate(wells.items()):
        assert start_of(name) == list(centres)
        assert amplitude_of(name) == pytest.approx(1 + seed, abs=0.05)
        assert summary()[name]["regions_from"] == "located"
        assert float(summary()[name]["match"]) > 0.95


def test_a_poor_match_fails_that_movie_alone(spiraltrack, tmp_path, project):
    write_well(tmp_path / "good.tif")
    write_well(tmp_path / "empty.tif", centres=())
    write_well(tmp_path / "broken.tif", centres=MARKED[:1])
    words = ["batch", "empty.tif", "broken.tif", "good.tif", project, "-o", "out"]
    result = spiraltrack(*words, "--quiet", status=1)
    assert "empty.tif" in result.stderr and "broken.tif" in result.stderr
    assert "good.tif" not in result.stderr
    assert [row["result"] for row in summary().values()] == ["failed", "failed", "done"]
    assert "--min-match" in summary()["broken"]["message"]
    assert {path.name for path in tmp_path.glob("out/*.csv")} == {"good.csv", "summary.csv"}
    spiraltrack(*words, "--fixed-regions")
    assert [row["status"] for row in read_rows("out/broken.csv")[-2:]] == ["ok", "flat"]


def test_one_region_takes_the_clearly_nearer_look_alike_or_fails(spiraltrack, tmp_path):
    write_well(tmp_path / "marked.tif", seed=99)
    spiraltrack("track", "marked.tif", boxes()[1], "--save-project=one.spiraltrack")
    write_well(tmp_path / "near.tif", ((40, 50), (120, 50)))
    write_well(tmp_path / "between.tif", ((88, 60), (168, 60)))
    spiraltrack(
        "batch", "near.tif", "between.tif", "--project=one.spiraltrack", "-o", "out", status=1
    )
    assert start_of("near") == [(120, 50)]
    assert "more than one place" in summary()["between"]["message"]


def test_a_grid_is_found_in_the_same_scene_and_not_in_another(spiraltrack, tmp_path):
    def scene(seed):
        texture = gaussian_filter(np.random.default_rng(seed).normal(size=(200, 200)), 2)
        return np.stack([(30000 + 20000 * texture).astype(np.uint16)] * 2)

    tifffile.imwrite("marked.tif", scene(0)[:, 40:136, 40:136])
    tifffile.imwrite("moved.tif", scene(0)[:, 9:, 23:])
    tifffile.imwrite("other.tif", scene(1))
    spiraltrack("track", "marked.tif", "--grid=24", "--save-project=grid.spiraltrack")
    movies = ["marked.tif", "moved.tif", "other.tif"]
    spiraltrack("batch", *movies, "--project=grid.spiraltrack", "-o", "out", status=1)
    assert start_of("moved") == [(x + 17, y + 31) for x, y in start_of("marked")]
    assert summary()["other"]["result"] == "failed"


@pytest.mark.parametrize("name", ["B1.rois.csv", "b1_ROIs.CSV", "B1.tif.csv", "B1.csv"])
def test_a_roi_file_beside_the_movie_takes_precedence(spiraltrack, tmp_path, project, name):
    write_well(tmp_path / "B1.tif")
    write_well(tmp_path / "B2.tif")
    (tmp_path / name).write_text("x,y,width,height\n116,46,29,29\n")
    (tmp_path / "B2.csv").write_text("track_id,frame,x,y\n0,0,5,5\n")
    spiraltrack("batch", "B1.tif", "B2.tif", project, "-o", "out")
    assert (start_of("B1"), start_of("B2")) == ([MARKED[1]], list(MARKED))
    assert summary()["B1"]["regions_from"] == "ROI file"


def test_a_roi_file_is_neither_guessed_among_two_nor_replaced(spiraltrack, tmp_path):
    write_well(tmp_path / "B1.tif")
    regions = "x,y,width,height\n116,46,29,29\n"
    (tmp_path / "B1.csv").write_text(regions)
    assert "is an input" in spiraltrack("batch", "B1.tif", "-o", ".", status=1).stderr
    assert (tmp_path / "B1.csv").read_text() == regions
    (tmp_path / "B1.rois.csv").write_text(regions)
    assert "keep one" in spiraltrack("batch", "B1.tif", "-o", "out", status=1).stderr


def test_imagejs_unnamed_set_serves_only_a_movie_that_is_alone(spiraltrack, tmp_path, data):
    for movie in ("alone/m.tif", "crowd/a.tif", "crowd/b.tif"):
        shutil.copy(
            next((data / "formats/roi-zip").rglob("*.zip")),
            write_well(tmp_path / movie, frames=2).with_name("RoiSet.zip"),
        )
    spiraltrack("batch", "alone/m.tif", "crowd/a.tif", *boxes(), "-o", "out")
    assert [row["regions_from"] for row in summary().values()] == ["ROI file", "options"]


def test_equal_names_are_kept_apart(spiraltrack, tmp_path):
    names = {
        "mon/p1/A1.tif": "mon_p1_A1",
        "tue/p1/A1.tif": "tue_p1_A1",
        "tue/p2/a1.tif": "p2_a1",
        "tue/B1.tif": "B1.tif",
        "tue/B1.tiff": "B1.tiff",
        "tue/summary.tif": "tue_summary",
        "tue/=C1.ome.tif": "=C1",
    }
    for index, path in enumerate(names):
        write_well(tmp_path / path, amplitude=1 + index / 2, frames=6)
    spiraltrack("batch", *names, *boxes(), "-o", "out")
    for index, name in enumerate(names.values()):
        assert amplitude_of(name) == pytest.approx(1 + index / 2, abs=0.05)
    assert "'=C1" in summary()


def test_a_later_run_does_not_take_another_movies_name(spiraltrack, tmp_path):
    for amplitude in (1, 2):
        movie = write_well(tmp_path / f"p{amplitude}/A1.tif", amplitude=amplitude)
        spiraltrack("batch", movie, *boxes(), "-o", "out")
    assert [amplitude_of("A1"), amplitude_of("p2_A1")] == pytest.approx([1, 2], abs=0.05)
    again = spiraltrack("batch", "p2/A1.tif", "p1/A1.tif", *boxes(), "-o", "out")
    assert "skipped: 2" in again.stderr


def test_a_folder_is_one_movie_or_a_plate_of_them(spiraltrack, tmp_path):
    for name in ("A10", "A2"):
        frames = tifffile.imread(write_well(tmp_path / f"stacks/{name}.TIF", frames=3))
        for folder in (f"wells/B{name}", "stills"):
            os.makedirs(folder, exist_ok=True)
            for index, frame in enumerate(frames):
                tifffile.imwrite(f"{folder}/{index}.tif", frame)
    (tmp_path / "stacks/notes.txt").write_text("Monday")
    spiraltrack("batch", "stacks", "wells", "stills/", *boxes(), "-o", "out")
    assert list(summary()) == ["A2", "A10", "BA2", "BA10", "stills"]
    assert {row["frames"] for row in summary().values()} == {"3"}


def test_real_wells_are_located_or_refused(spiraltrack, data):
    frame = tifffile.imread(data / "footage/micropillars/0000.TIF")
    turns = {"marked": (0, 1), "turned": (6, 1), "wider": (0, 1.06), "upright": (90, 1)}
    moves = {name: cv2.getRotationMatrix2D((256, 256), *turn) for name, turn in turns.items()}
    for name, move in moves.items():
        move[:, 2] += (0, 0) if name == "marked" else (-8, 40)
        well = cv2.warpAffine(frame, move, (512, 512), borderMode=cv2.BORDER_REPLICATE)
        tifffile.imwrite(f"{name}.tif", [well, well])
    pillars = ["--roi=12,215,100,100", "--roi=405,215,100,100"]
    corners = ["--roi=0,427,64,64", "--roi=392,269,64,64"]
    for regions, surely_found in ((pillars, 3), (corners, 1)):
        spiraltrack("track", "marked.tif", *regions, "--save-project=p.spiraltrack")
        movies = [f"{name}.tif" for name in moves]
        spiraltrack("batch", *movies, "--project=p.spiraltrack", "-o", "out", status=1)
        done = [name for name, row in summary().items() if row["result"] == "done"]
        assert done[:surely_found] == list(moves)[:surely_found]
        for name in done:
            truth = [moves[name] @ (*centre, 1) for centre in start_of("marked")]
            np.testing.assert_allclose(start_of(name), truth, atol=5)


def test_it_goes_on_past_bad_movies(spiraltrack, tmp_path):
    (tmp_path / "bad.tif").write_text("not a movie")
    write_well(tmp_path / "good.tif")
    words = ["bad.tif", "gone.tif", "good.tif", *boxes(), "-o", "out"]
    result = spiraltrack("batch", *words, status=1)
    assert "tracked: 1; skipped: 0; failed: 2" in result.stderr
    assert "bad.tif" in summary()["bad"]["message"] and summary()["bad"]["ok_share"] == ""
    assert amplitude_of("good") == pytest.approx(2, abs=0.05)


def test_a_second_run_redoes_only_what_changed(spiraltrack, tmp_path, project):
    for name in "ab":
        write_well(tmp_path / f"{name}.tif")

    def redone(*options):
        def stamps():
            return {path.stem: path.stat().st_ctime_ns for path in tmp_path.glob("out/?.csv")}

        before = stamps()
        spiraltrack("batch", "a.tif", "b.tif", project, *options, "-o", "out")
        return "".join(sorted(name for name, now in stamps().items() if now != before.get(name)))

    assert redone() == "ab"
    first = summary()
    assert redone() == redone("--threads=1", "--device=cpu") == ""
    assert summary() == first

    stat = os.stat("a.tif")
    write_well(tmp_path / "a.tif", amplitude=3)
    os.utime("a.tif", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert redone() == "a"
    assert amplitude_of("a") == pytest.approx(3, abs=0.05)
    os.truncate("out/b.csv", 100)
    assert redone() == "b"
    os.remove("out/a.csv")
    assert redone() == "a"
    (tmp_path / "b.rois.csv").write_text("x,y,width,height\n35,45,31,31\n")
    assert redone() == "b"
    for options in (["--force"], ["--radius=8"], ["--measure=velocity"], ["--layout=wide"]):
        assert redone(*options) == "ab"


def test_an_edited_project_is_used_and_never_overwritten(spiraltrack, tmp_path, project):
    write_well(tmp_path / "a.tif")
    spiraltrack("batch", "a.tif", project, "-o", "out")
    saved = tmp_path / "out/projects/a.spiraltrack"
    spiraltrack("track", "a.tif", boxes()[1], "--save-project", saved)
    edited = saved.read_text()
    assert "edited" in spiraltrack("batch", "a.tif", project, "--force", "-o", "out").stderr
    assert saved.read_text() == edited and start_of("a") == [MARKED[1]]


def test_the_summary_holds_the_measures(spiraltrack, tmp_path, project):
    for n in (1, 3):
        write_well(tmp_path / f"A{n}.tif", amplitude=n, frames=100, seed=n)
    options = ["--measure=beats,distance", "--pairs=0:1", "-o", "out"]
    spiraltrack("batch", "A1.tif", "A3.tif", project, *options)
    rows = read_rows("out/summary.csv")
    for n in (1, 3):
        beats = {r["quantity"]: r for r in rows if (r["name"], r["measure"]) == (f"A{n}", "beats")}
        assert float(beats["rate"]["value"]) == pytest.approx(60, rel=0.01)
        shortening_um = 2 * pull(100, n).max() * 0.5
        assert float(beats["amplitude"]["value"]) == pytest.approx(shortening_um, rel=0.05)
        assert len(read_rows(f"out/distance/A{n}.csv")) == 100


def test_the_manuals_commands_run(tmp_path):
    for name, centres in {"A1": MARKED, "A2": ((60, 50), (145, 52))}.items():
        write_well(tmp_path / f"plate/{name}.tif", centres, frames=60)
    script = (ROOT / "docs/batch.md").read_text().split("```sh\n")[1].split("```")[0]
    path = f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", script], check=True, env={**os.environ, "PATH": path})
    assert {row["name"] for row in read_rows("results/summary.csv")} == {"A1", "A2"}


def test_the_contact_sheet_shows_where_the_regions_sat(spiraltrack, tmp_path, project):
    write_well(tmp_path / "a.tif", ((75, 35), (155, 35)))
    spiraltrack("batch", "a.tif", project, "-o", "out")
    sheet = np.asarray(Image.open("out/contact-sheet.png").convert("RGB")).astype(int)
    y, x = np.nonzero(np.ptp(sheet[32:], axis=2) > 100)
    drawn = np.array([x.min() - 8, x.max() - 8, y.min(), y.max()]) * 192 / 256
    np.testing.assert_allclose(drawn, [75 - 15, 155 + 16, 35 - 15, 35 + 16], atol=2)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ("", 2),
        ("-o out --part 2/2", 2),
        ("-o out --measure mood", 2),
        ("-o out --min-match 7", 2),
        ("-o out --plot a.svg", 2),
        ("-o a.tif", 1),
        ("-o out --project gone.spiraltrack", 1),
        ("-o out --device cuda", 1),
    ],
)
def test_what_concerns_all_movies_is_said_once(spiraltrack, tmp_path, options, status):
    movies = [write_well(tmp_path / f"{name}.tif", frames=2) for name in "ab"]
    words = ["batch", *movies, *boxes(), *options.split()]
    result = spiraltrack(*words, status=status, env={"CUDA_VISIBLE_DEVICES": ""})
    assert result.stderr.count("\n") == 1 and not list(tmp_path.rglob("*.csv"))


def test_cards_give_the_same_plate(spiraltrack, tmp_path, gpu):
    movies = [write_well(tmp_path / f"A{n}.tif", amplitude=n / 4, seed=n) for n in range(1, 13)]
    spiraltrack("batch", *movies, *boxes(), "--device=cuda:0,0", "-o", "out")
    for n in range(1, 13):
        assert amplitude_of(f"A{n}") == pytest.approx(n / 4, abs=0.05)


@pytest.mark.unsanitized
def test_the_cluster_workflow_runs_locally(tmp_path, project):
    pytest.importorskip("snakemake_executor_plugin_slurm")
    for n, path in enumerate(["p1/A 1.tif", "p2/A 1.tif", "p2/$(B) {1}.tif"], 1):
        write_well(tmp_path / "plate" / path, amplitude=n)
    cluster = ROOT / "data/cluster"

    def snakemake():
        words = [sys.executable, "-m", "snakemake", "--snakefile", cluster / "Snakefile"]
        words += ["--profile", cluster / "slurm", "--executor=local", "--cores=2", "--retries=0"]
        words += ["--configfile", cluster / "config.yaml", "--config", f"program={PROGRAM}"]
        words += ["movies=plate/*/*.tif", f"options={project}", "results=out", "parts=2"]
        environment = {**os.environ, "LC_ALL": "C.UTF-8", "XDG_CACHE_HOME": str(tmp_path)}
        return subprocess.run(words, capture_output=True, text=True, env=environment)

    result = snakemake()
    assert result.returncode == 0, result.stderr
    assert "tracked: 0; skipped: 3" in result.stderr
    amplitudes = [amplitude_of(name) for name in ("p1_A 1", "p2_A 1", "$(B) {1}")]
    assert amplitudes == pytest.approx([1, 2, 3], abs=0.05)

    (tmp_path / "plate/p1/bad.tif").write_text("not a movie")
    assert snakemake().returncode == 1
    assert sorted(row["result"] for row in summary().values()) == ["done"] * 3 + ["failed"]

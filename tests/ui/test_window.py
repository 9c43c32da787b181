"""The real window on a screen of its own. Any message from GTK fails a test."""

import csv
import json
import os
import subprocess
import zipfile

import numpy as np
import pytest
import tifffile
from driver import PROGRAM, Window, desktop, wait_for

COMMAND_LINE = PROGRAM.parents[1] / "src/cli/spiraltrack"
WIDTH, HEIGHT, FRAMES, JUMP_FRAME = 200, 140, 30, 20

TIME_MARGINS = (68, 16)

pytestmark = pytest.mark.skipif(not PROGRAM.exists(), reason="the window is not built")


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    with desktop(tmp_path_factory.mktemp("run")):
        yield


@pytest.fixture
def start(screen, tmp_path):
    windows = []

    def start_window(*arguments):
        windows.append(Window(tmp_path, *arguments))
        return windows[-1]

    yield start_window
    for window in windows:
        window.screenshot(tmp_path / "last.png")
        window.kill()
        assert window.messages() == ""


def spot(x, y, sigma=3.0):
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    return np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))


def cell(x, y):
    return spot(x - 4, y - 3, 2) + spot(x + 5, y, 2) + 0.6 * spot(x - 1, y + 5, 1.5)


def ring(x, y):
    return 2 * (spot(x, y, 6) - spot(x, y, 4))


def as_camera(scenes):
    """Dim, as 16-bit data often is."""
    noise = np.random.default_rng(1).normal(0, 2, np.shape(scenes))
    return (1000 + 200 * np.array(scenes) + noise).round().astype(np.uint16)


@pytest.fixture
def movie(tmp_path):
    """A bead that glides, and a cell that jumps and changes its look at once, which loses it."""
    scenes = [
        spot(40 + 0.3 * frame, 40 - 0.1 * frame)
        + (cell(60, 100) if frame < JUMP_FRAME else ring(130 + frame, 100))
        for frame in range(FRAMES)
    ]
    tifffile.imwrite(tmp_path / "movie.tif", as_camera(scenes))
    return tmp_path / "movie.tif"


def command_line(*arguments):
    return subprocess.run([COMMAND_LINE, *arguments], check=True, capture_output=True).stdout


def read_rows(path, **wanted):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    return [row for row in rows if all(row[key] == str(value) for key, value in wanted.items())]


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def draw(window, x, y, side=25):
    """Drags a square about a pixel."""
    at, half = window.picture(WIDTH, HEIGHT), side / 2
    window.drag(at(x - half, y - half), at(x, y), at(x + half, y + half))


def export_tracks(window, path):
    return window.export(lambda: window.keys("ctrl+e"), path)


def save(window, path):
    window.export(lambda: window.keys("ctrl+s"), path)
    wait_for(lambda: window.title() == path.stem, "the project's name as the title")
    return path


def test_open_draw_track_correct_undo_save_reopen_export(start, movie, tmp_path):
    window = start()
    window.choose(lambda: window.click("Open a Movie…"), movie)
    window.wait_for_text("200 × 140 · 16-bit · 30 frames")
    draw(window, 40, 40)
    draw(window, 60, 100)
    window.keys("F2")
    window.type("<cell> & co\n")
    window.keys("ctrl+Return")
    window.wait_for_text("Region 0, 100% found")
    window.wait_for_text("<cell> & co, 66.6% found")

    window.keys("n")
    window.wait_for_text("Lost")
    at = window.picture(WIDTH, HEIGHT)
    window.drag(at(60, 100), at(100, 100), at(130 + JUMP_FRAME, 100))
    window.wait_for_text("<cell> & co, 100% found")
    window.keys("ctrl+z")
    window.wait_for_text("<cell> & co, 66.6% found")
    window.keys("ctrl+shift+z")
    window.wait_for_text("<cell> & co, 100% found")

    project = save(window, tmp_path / "work.spiraltrack")
    first = export_tracks(window, tmp_path / "first.csv")
    window.keys("ctrl+q")
    assert window.process.wait(30) == 0
    again = export_tracks(start(project), tmp_path / "again.csv")
    assert first.read_bytes() == again.read_bytes() == command_line("track", project)

    bead, jumper = read_rows(first, track_id=0), read_rows(first, track_id=1)
    assert column(bead, "x") == pytest.approx(40 + 0.3 * np.arange(FRAMES), abs=0.05)
    assert column(bead, "y") == pytest.approx(40 - 0.1 * np.arange(FRAMES), abs=0.05)
    assert [row["status"] for row in jumper] == ["ok"] * 20 + ["manual"] + ["ok"] * 9
    assert column(jumper, "x")[JUMP_FRAME:] == pytest.approx(np.arange(150, 160), abs=0.5)


def test_shapes_handles_keys_and_calibration_reach_the_project(start, movie, tmp_path):
    window = start(movie)
    at = window.picture(WIDTH, HEIGHT)
    draw(window, 40, 40, 21)
    window.drag(at(50.5, 50.5), at(53, 53), at(54.5, 56.5))
    window.keys("Right", "Right", "Up", "d")
    window.keys("e")
    draw(window, 60, 100)
    window.keys("p")
    for corner in [(100, 20), (130, 20), (115, 50), (100, 20)]:
        window.click_at(*at(*corner))
    window.wait_for_text("noise")
    window.keys("l")
    with window.dialog(lambda: window.drag(at(20, 130), at(60, 130), at(120, 130))):
        window.type("50 um\n")
    window.keys("g")
    with window.dialog(lambda: window.drag(at(139.5, 59.5), at(150, 90), at(179.5, 119.5))):
        window.type("20\n")
    window.wait_for_text("9 regions")
    window.click_at(*at(150, 70))
    window.keys("Delete")
    window.wait_for_text("8 regions")

    project = save(window, tmp_path / "shapes.spiraltrack")
    rows = list(csv.DictReader(command_line("track", project).decode().splitlines()))
    stored = json.loads(project.read_text())
    shapes = [region.get("shape", "rectangle") for region in stored["regions"]]
    assert shapes == ["rectangle", "ellipse", "polygon"] + ["rectangle"] * 5
    assert [stored["regions"][0][key] for key in ("x", "y", "width", "height")] == [32, 29, 25, 27]
    assert stored["settings"]["drift"] == "0"
    moved = rows[8 * 19]
    assert float(moved["dx_um"]) / float(moved["dx"]) == pytest.approx(0.5, rel=0.01)

    archive = window.export(lambda: window.activate("win.export-regions"), tmp_path / "rois.zip")
    assert len(zipfile.ZipFile(archive).namelist()) == 8
    window.choose(lambda: window.keys("ctrl+i"), archive)
    window.wait_for_text("16 regions")


def test_unsaved_work_survives_closing_a_crash_and_a_moved_movie(start, movie, tmp_path):
    window = start(movie)
    draw(window, 40, 40)
    with window.dialog(lambda: window.keys("ctrl+w")):
        window.wait_for_text("Save Changes?")
        window.keys("Escape")
    copies = tmp_path / ".state/spiraltrack/recovery"
    wait_for(lambda: list(copies.glob("*.spiraltrack")), "the recovery copy")
    window.kill()
    moved = movie.rename(tmp_path / "moved.tif")

    window = start()
    window.wait_for_text("Recover Unsaved Work?")
    window.keys("Return")
    window.wait_for_text("Movie Not Found")
    window.choose(lambda: window.keys("Return"), moved)
    window.wait_for_text("Region 0, 100% found")
    with window.dialog(lambda: window.keys("ctrl+w")):
        window.click("Discard", "label")
    assert window.process.wait(30) == 0
    assert not list(copies.iterdir())


def test_errors_appear_in_the_window_and_lose_nothing(start, movie, tmp_path):
    (tmp_path / "broken.tif").write_text("not a picture")
    window = start(movie)
    draw(window, 40, 40)
    window.choose(lambda: window.keys("ctrl+o"), tmp_path / "broken.tif")
    window.wait_for_text("broken.tif")
    window.click("Settings", "page tab")
    window.fill("Search radius", "wide")
    window.wait_for_text("“wide” is not a value for “Search radius”")
    rows = read_rows(export_tracks(window, tmp_path / "tracks.csv"))
    assert [row["status"] for row in rows] == ["ok"] * FRAMES


def test_inspecting_by_timeline_plot_and_read_out(start, movie):
    window = start(movie)
    draw(window, 40, 40)
    draw(window, 60, 100)
    window.keys("ctrl+Return")
    window.wait_for_text("66.6% found")
    timeline, plot = window.find("Timeline"), window.find("Plot of dx")
    left, width = timeline.x + TIME_MARGINS[0], timeline.width - sum(TIME_MARGINS)

    def shows_frame(frame):
        """The bead's flank differs in each frame, so one pixel tells them apart."""
        window.point(*window.picture(WIDTH, HEIGHT)(46, 39))
        window.wait_for_text(f"x 46   y 39   value {tifffile.imread(movie)[frame, 39, 46]}")

    window.click_at(left + width * 7 / (FRAMES - 1), timeline.y + timeline.height / 2)
    shows_frame(7)
    window.keys("period", "period", "comma")
    shows_frame(8)
    window.click_at(left + width * 25 / (FRAMES - 1), plot.y + plot.height / 4)
    shows_frame(25)
    assert float(window.wait_for_text("± ").split()[1]) == pytest.approx(7.5, abs=0.05)


def test_outline_find_alike_filter_and_mask(start, tmp_path):
    places = [(40, 40), (100, 40), (160, 40), (70, 100), (130, 100)]
    scenes = [sum(spot(x + 0.2 * frame, y, 4) for x, y in places) for frame in range(10)]
    tifffile.imwrite(tmp_path / "beads.tif", as_camera(scenes))
    mask = np.full((HEIGHT, WIDTH), 255, np.uint8)
    mask[:70, 130:] = 0
    tifffile.imwrite(tmp_path / "mask.tif", mask)

    window = start(tmp_path / "beads.tif")
    at = window.picture(WIDTH, HEIGHT)
    window.keys("o")
    window.click_at(*at(41, 39))
    window.wait_for_text("1 region")
    with window.dialog(lambda: window.keys("ctrl+f")):
        window.keys("Return")
    window.wait_for_text("5 regions")

    window.click("Filters", "page tab")
    window.click("Add a Filter")
    window.keys("Return")
    window.fill("gauss=SIGMA", "2")
    window.point(*at(100, 40))
    # Blurring a spot of sigma 4 by 2 leaves 16/20 of its height.
    wait_for(lambda: abs(float(window.wait_for_text("x 100").split()[-1]) - 1160) < 3, "the blur")
    window.choose(lambda: window.click("Choose a Mask"), tmp_path / "mask.tif")

    project = save(window, tmp_path / "beads.spiraltrack")
    tracks = export_tracks(window, tmp_path / "beads.csv")
    assert tracks.read_bytes() == command_line("track", project)
    assert json.loads(project.read_text())["settings"]["filter"] == "gauss=2"
    last = read_rows(tracks, frame=9)
    assert [row["status"] == "ok" for row in last] == [True, True, False, True, True]
    found = np.column_stack([column(last, "x"), column(last, "y")])[[0, 1, 3, 4]]
    assert found == pytest.approx(np.array(places)[[0, 1, 3, 4]] + (1.8, 0), abs=1)


def test_beats_and_figures(start, tmp_path):
    pull = np.sin(np.pi * np.arange(100) / 20) ** 8
    scenes = [spot(50 + 2 * share, 70) + spot(150 - share, 70) for share in pull]
    tifffile.imwrite(tmp_path / "pillars.tif", as_camera(scenes))
    window = start(tmp_path / "pillars.tif")
    draw(window, 50, 70)
    window.click_at(*window.picture(WIDTH, HEIGHT)(150, 70), count=2)
    with window.dialog(lambda: window.keys("ctrl+m")):
        window.click("Beats", "label")
        window.fill("Frames per second", "25")
        rate = window.wait_for_text("rate = 7").split()
        amplitude = window.wait_for_text("amplitude = ").split()
        beats = read_rows(export_tracks(window, tmp_path / "beats.csv"))
        window.click("Close")
    assert float(rate[2]) == pytest.approx(75, abs=0.5)
    assert float(amplitude[2]) == pytest.approx(3, abs=0.1)
    assert len(beats) == 5
    figure = window.export(
        lambda: window.activate("win.export-figure", "plots"), tmp_path / "f.pdf"
    )
    assert figure.read_bytes().startswith(b"%PDF")


def test_tracking_one_channel_stabilises_all(start, tmp_path):
    scenes = [[spot(60, 60), cell(100 + frame, 70), spot(50 + frame, 40)] for frame in range(8)]
    path = tmp_path / "lapse.tif"
    tifffile.imwrite(path, as_camera(scenes), imagej=True, metadata={"axes": "TCYX"})
    window = start(path)
    window.click("Channel", "combo box")
    window.keys("Down", "Return")
    draw(window, 100, 70)
    still = window.export(lambda: window.activate("win.export-stabilised"), tmp_path / "still.tif")
    stack = tifffile.imread(still)
    assert stack.shape == (8, 3, HEIGHT, WIDTH)
    assert [np.unravel_index(frame[2].argmax(), frame[2].shape)[0] for frame in stack] == [40] * 8
    assert np.abs(stack[:, 2, 30:50, 40:60] - stack[0, 2, 30:50, 40:60].astype(float)).max() < 15
    overlay = window.export(lambda: window.activate("win.export-overlay"), tmp_path / "boxes.mp4")
    assert json.loads(command_line("info", overlay, "--json"))["frames"] == 8


def choose_item(window, chooser, index):
    window.click(chooser, "combo box")
    window.keys("Home", *["Down"] * index, "Return")


def shows_value(window, x, y, value):
    window.point(*window.picture(WIDTH, HEIGHT)(x, y))
    window.wait_for_text(f"x {x}   y {y}   value {value}")


def test_slices_positions_and_their_projection(start, tmp_path):
    """The bead's speed tells the position, and its row the slice."""
    path = tmp_path / "wells.ome.tif"
    wells = [
        as_camera([[spot(60 + speed * t, 30 + 40 * z) for z in range(3)] for t in range(6)])
        for speed in (1, -2)
    ]
    with tifffile.TiffWriter(path, ome=True) as file:
        for well in wells:
            file.write(well, photometric="minisblack", metadata={"axes": "TZYX"})
    window = start(path)
    wait_for(lambda: window.title() == "wells", "the name without its extensions")
    choose_item(window, "Slice", 2)
    shows_value(window, 60, 70, wells[0][0, 1, 70, 60])
    draw(window, 60, 70)
    rows = read_rows(export_tracks(window, tmp_path / "first.csv"))
    assert column(rows, "dx") == pytest.approx(np.arange(6), abs=0.05)

    choose_item(window, "Stage Position", 1)
    choose_item(window, "Slice", 0)
    window.keys("End")
    shows_value(window, 50, 110, wells[1][5, :, 110, 50].max())
    tracks = export_tracks(window, tmp_path / "second.csv")
    assert column(read_rows(tracks), "dx") == pytest.approx(-2 * np.arange(6), abs=0.05)
    assert tracks.read_bytes() == command_line(
        "track", path, "--roi=48,58,25,25", "--position=1", "--slice=max"
    )
    window.keys("ctrl+z", "ctrl+z")
    shows_value(window, 65, 70, wells[0][5, 1, 70, 65])


def test_a_folder_of_stacks_opens_as_time_points(start, tmp_path):
    stacks = as_camera([[spot(60 + t, 30), spot(60 + t, 70)] for t in range(4)])
    (tmp_path / "stacks").mkdir()
    for t, stack in enumerate(stacks):
        tifffile.imwrite(tmp_path / f"stacks/cells{t}.tif", stack, photometric="minisblack")
    window = start(tmp_path / "stacks")
    window.click("Open as Time Points", "label")
    window.wait_for_text("4 frames")
    choose_item(window, "Slice", 2)
    window.keys("End")
    shows_value(window, 63, 70, stacks[3, 1, 70, 63])


def test_states_and_messages_in_the_windows_own_words(start, tmp_path):
    shares = np.array([0, 0.25, 0.5, 1, 0.75, 0.1])
    scenes = [spot(50 + 4 * share, 70) + spot(150, 70 - 3 * share) for share in shares]
    tifffile.imwrite(tmp_path / "cell.tif", as_camera(scenes))
    (tmp_path / "at --fps 3.tif").write_text("not a picture")
    window = start(tmp_path / "cell.tif")
    draw(window, 50, 70)
    draw(window, 150, 70)
    window.choose(lambda: window.keys("ctrl+o"), tmp_path / "at --fps 3.tif")
    window.wait_for_text("at --fps 3.tif")
    with window.dialog(lambda: window.keys("ctrl+m")):
        window.click("Beats", "label")
        window.fill("Stiffness", "2uN/um")
        window.wait_for_text("give “Pixel size”")
        window.click("Mixture of States", "label")
        window.wait_for_text("as in relaxed=0,contracted=8")
        window.fill("States", "rest=0,pulled=3")
        window.wait_for_text("Mean weight of pulled")
        rows = read_rows(export_tracks(window, tmp_path / "states.csv"))
        window.click("Close")
    assert column(rows, "weight_pulled") == pytest.approx(shares, abs=0.02)
    assert column(rows, "weight_rest") == pytest.approx(1 - shares, abs=0.02)


def test_zoom_contrast_and_colours_on_the_screen(start, movie, tmp_path):
    window = start(movie)
    at = window.picture(WIDTH, HEIGHT)
    assert window.colour_at(*at(40, 40))[0] > 200 > 60 > window.colour_at(*at(150, 40))[0]
    for x in range(20, 161, 20):
        draw(window, x, 70, 13)
    at = window.picture(WIDTH, HEIGHT)
    for index in (0, 4, 6):
        row = window.look_for(lambda it, i=index: it.name.startswith(f"Region {i},"), "its row")
        swatch = window.colour_at(row.x + 6, row.y + row.height / 2)
        x, y = at(20 + 20 * index, 76.5)
        assert swatch in [window.colour_at(x, y + step) for step in (-1, 0, 1)]

    x, y = at(150, 30)
    window.click_at(x, y, button=4, count=10)
    zoom = 100 * (at(1, 0)[0] - at(0, 0)[0]) * 1.25**10
    window.wait_for_text(f"{zoom:.0f}%")
    window.wait_for_text(f"x 150   y 30   value {tifffile.imread(movie)[0, 30, 150]}")
    greys = [window.colour_at(x - step, y) for step in range(0, 156, 6)]
    assert 2 <= len(set(greys)) <= 5, "each of the movie's pixels is one flat square"

    window.click("Contrast and Overlays")
    window.keys("End", "Escape")
    brightest = x - 6 * greys.index(max(greys))
    wait_for(lambda: window.colour_at(brightest, y) == (0, 0, 0), "the raised black level")


def test_the_copied_command_gives_the_same_tracks(start, movie, tmp_path):
    window = start(movie)
    draw(window, 40, 40)
    tracks = export_tracks(window, tmp_path / "tracks.csv")
    window.keys("ctrl+shift+c", "F2", "ctrl+v")
    wait_for(lambda: window.keys("Return", "F2") or window.shows("spiraltrack track"), "the paste")
    project = json.loads(save(window, tmp_path / "pasted.spiraltrack").read_text())
    env = {**os.environ, "PATH": f"{COMMAND_LINE.parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", project["regions"][0]["name"]], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "movie-tracks.csv").read_bytes() == tracks.read_bytes()


def test_the_sample_by_keyboard_alone_with_every_control_labelled(start, tmp_path):
    window = start()
    window.find("Try a Sample")
    window.activate("win.open-sample")
    window.find("Picture")
    with window.dialog(lambda: window.keys("ctrl+p")):
        window.type("6\n")
    window.keys("ctrl+Return")
    window.wait_for_text("Region 5, 100% found")
    window.keys("Insert")
    window.wait_for_text("7 regions")
    # A toast's own button is libadwaita's to label.
    wait_for(lambda: not window.shows("Tracked"))
    controls = {"push button", "toggle button", "check box", "combo box", "text", "slider"}
    for page in ("Regions", "Filters", "Settings"):
        window.click(page, "page tab")
        names = [it.name for it in window.reader.widgets() if it.role in controls]
        assert len(names) > 25
        assert window.find("Picture").width > 940
        assert [name for name in names if not name or name.startswith(("Gtk", "Adw", "St"))] == []
    with window.dialog(lambda: window.keys("ctrl+question")):
        window.wait_for_text("Next trouble")
        window.keys("Escape")

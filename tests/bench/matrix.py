"""Times every shape of work from file to CSV, beside the fastest peer for the device."""

import csv
import fnmatch
import tempfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import clips
import peers
import tifffile
from cases import CASES, grid
from checks import check_tracks
from programs import CORES, Jobs, run, seconds_of, time_program

GOAL = 3
# The most that a case's frames would take the peer, which cuts the heavy cases short.
CPU_PEER_SECONDS, GPU_PEER_SECONDS = 8, 3
GPU_LENGTHS = 6  # a GPU's movies are this much longer, or its buffers would cost more than its work
PLATES = {
    "batch": ["--rois", "regions.csv"],
    "batch-project": ["--project", "plate.spiraltrack"],
}


def write_regions(boxes, shape="rectangle"):
    with open("regions.csv", "w") as file:
        header = ("x", "y", "width", "height", "shape")
        csv.writer(file).writerows([header, *((*box, shape) for box in boxes)])


def setting_words(case, frames):
    """Names and values in turn."""
    reference = frames - 1 if case.backward else 0
    settings = {**case.settings, "frames": f"0:{frames - 1}", "reference": reference}
    return [str(word) for pair in settings.items() for word in pair]


def choose(names, patterns):
    chosen = [name for name in names if any(fnmatch.fnmatch(name, p) for p in patterns or ["*"])]
    return [name for name in chosen if name in PLATES or is_available(CASES[name].clip)]


def is_available(clip):
    return isinstance(clip, clips.Clip) or clip.path.exists()


def length_of(clip, on_gpu):
    return clip.length * (GPU_LENGTHS if on_gpu and isinstance(clip, clips.Clip) else 1)


def make_clips(names, on_gpu):
    wanted = {CASES[name].clip for name in names if name in CASES}
    clips.write_mask()
    with ThreadPoolExecutor(len(CASES) if on_gpu else 1) as pool:
        made = [
            pool.submit(clip.make, length_of(clip, on_gpu))
            for clip in wanted
            if isinstance(clip, clips.Clip)
        ]
        if on_gpu:
            import torch  # noqa: F401 (takes seconds, which pass while the clips are made)
    for job in made:
        job.result()


class Matrix:
    def __init__(self, device, threads, repeats):
        self.on_gpu, self.threads, self.repeats = device != "cpu", threads, repeats
        self.device, self.jobs = device, Jobs()

    def time_peer(self, frames, boxes, settings):
        radius = settings.get("radius", 16)
        if "motion" in settings:
            return peers.opencv_ecc(frames[:3], boxes, self.threads)
        if self.on_gpu:
            return peers.pytorch(frames, boxes, radius)
        return peers.opencv(frames, boxes, self.threads, radius)

    def best(self, job, case, frames):
        words = [job, case.clip.path, "regions.csv", "tracks.csv", *setting_words(case, frames)]
        words += ["device", self.device, "threads", self.threads]
        Path("tracks.csv").unlink(missing_ok=True)
        best = self.jobs.time(*words)
        for _ in range(self.repeats - 1):
            Path("tracks.csv").unlink(missing_ok=True)
            best = min(best, self.jobs.time(*words), key=lambda answer: answer.seconds)
        return best

    def time_case(self, case):
        write_regions(case.boxes, case.shape)
        sample = clips.first_frames(case.clip, 8 if len(case.boxes) > 8 else 64)
        peer = self.time_peer(sample, case.boxes, case.settings)
        frames = length_of(case.clip, self.on_gpu)
        if isinstance(case.clip, clips.Clip):
            seconds = GPU_PEER_SECONDS if self.on_gpu else CPU_PEER_SECONDS
            frames = min(frames, max(int(seconds / peer), 64))
        self.best("track", case, 2)  # starts the driver, and loads FFmpeg
        reading, whole = self.best("read", case, frames), self.best("track", case, frames)
        check_tracks(case, "tracks.csv", whole.ok)
        parts = (whole.seconds, whole.engine_seconds, reading.seconds)
        return frames, peer, *(seconds / frames for seconds in parts)

    def time_plate(self, options):
        """Start-up included, and with all the files that `batch` writes."""
        movies, boxes = clips.write_plate(200, 50), grid(192, 192, 32, 32)[:16]
        write_regions(boxes)
        marking = ["--rois", "regions.csv", "--save-project", "plate.spiraltrack"]
        run("spiraltrack", "track", movies[0], *marking)
        peer = self.time_peer(tifffile.imread(movies[0], key=range(10)), boxes, {})
        words = ["batch", *movies, *options, "--device", self.device]
        words += ["--threads", self.threads] if self.threads != CORES else []
        folders = [tempfile.mkdtemp(dir=".") for _ in range(self.repeats)]
        seconds = [seconds_of(partial(run, "spiraltrack", *words, "-o", f)) for f in folders]
        for movie in movies:
            for row in csv.DictReader(
                Path(folders[0], movie).with_suffix(".csv").read_text().splitlines()
            ):
                assert row["status"] == "ok"
                assert abs(float(row["dx"]) - int(row["frame"]) // 10) < 0.1
        return 200 * 50, peer, min(seconds) / (200 * 50), None, None


def print_row(name, frames, peer, whole, engine, reading):
    times = [f"{t * 1e6:,.1f}" if t else "" for t in (whole, engine, reading, peer)]
    limit = "reading" if reading and reading > whole / 2 else "SLOW"
    verdict = f"{peer / whole:.1f}" + (f", {limit}" if peer / whole < GOAL else "")
    print("|", " | ".join([name, f"{frames:,}", *times, verdict]), "|", flush=True)


def time_matrix(arguments):
    names = choose([*CASES, *PLATES], arguments.cases)
    matrix = Matrix(arguments.device, arguments.threads, arguments.repeats)
    make_clips(names, matrix.on_gpu)
    print("| Case | Frames | File to CSV, µs | Tracking | Reading alone | Peer | Times its speed |")
    print("|---|---|---|---|---|---|---|")
    faults = 0
    for name in names:
        try:
            plate = PLATES.get(name)
            print_row(name, *(matrix.time_plate(plate) if plate else matrix.time_case(CASES[name])))
        except AssertionError as fault:
            print(f"| {name} | WRONG: {fault!r} |", flush=True)
            faults += 1
    assert not faults


def time_auto(arguments):
    """The whole program on each device. The CPU's short movies take about as long as a GPU's start,
    where the choice is hardest."""
    names = choose(CASES, arguments.cases)
    make_clips(names, on_gpu=False)
    print("| Case | CPU, s | GPU | `auto` | It took | Over the better |\n|---|---|---|---|---|---|")
    for name in names:
        case = CASES[name]
        write_regions(case.boxes, case.shape)
        pairs = setting_words(case, case.clip.length)
        words = ["track", case.clip.path, "--rois", "regions.csv", "--threads", arguments.threads]
        words += [word if i % 2 else f"--{word}" for i, word in enumerate(pairs)]
        runs, digests = {}, set()
        for device in ("cpu", "cuda", "auto"):
            runs[device] = time_program(*words, "--device", device, repeats=arguments.repeats)
            digests.add(zlib.crc32(Path("tracks.csv").read_bytes()))
        assert len(digests) == 1, f"{name}: the tracks differ"
        cpu, gpu, auto = (done.seconds for done in runs.values())
        cells = [f"{seconds:.2f}" for seconds in (cpu, gpu, auto)]
        cells += ["GPU" if "on cuda" in runs["auto"].summary else "CPU"]
        print(f"| {name} | {' | '.join(cells)} | {auto / min(cpu, gpu) - 1:+.0%} |", flush=True)

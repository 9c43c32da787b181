"""Times `measure`, `plot` and `render` on two lengths of input, beside pandas and SciPy.

Usage: results.py [FRAMES [FOLDER]]. The default of 100,000 frames needs 6 GB in the folder.
Times are processor seconds on one thread, so that they compare on a busy machine.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import locate

REGIONS = 512

READ = "import pandas; rows = pandas.read_csv('tracks.csv')"
WELCH = f"""{READ}
from scipy import signal
wide = rows.pivot(index='frame', columns='track_id', values=['dx', 'dy']).interpolate().fillna(0)
signal.welch(wide.values, nperseg=4096, axis=0, detrend='linear')"""

ON_TRACKS = [
    "measure velocity tracks.csv -o /dev/null",
    "measure distance tracks.csv --pairs 0:1 -o /dev/null",
    "measure beats tracks.csv -o /dev/null",
    "measure msd tracks.csv -o /dev/null",
    "measure spectrum tracks.csv -o /dev/null",
    "measure states tracks.csv --states a=0,b=60,c=90 -o /dev/null",
    "plot tracks.csv -o figure.pdf",
    "plot tracks.csv --kind paths -o figure.pdf",
]
ON_MOVIE = [
    "render movie.tif --tracks movie.csv --stabilise -o out.tif",
    "render movie.tif --tracks movie.csv -o out.tif",
]


def run(command, folder):
    """Returns processor seconds and the peak memory in MB."""
    with subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def spiraltrack(line, folder):
    return run([locate("spiraltrack"), *line.split(), "--threads=1", "--quiet"], folder)


def time_length(frames, parent, with_peers):
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        run([locate("time-results"), REGIONS, frames, "tracks.csv"], folder)
        figures = {line: spiraltrack(line, folder) for line in ON_TRACKS}
        if with_peers:
            figures["pandas.read_csv"] = run([sys.executable, "-c", READ], folder)
            figures["pandas and scipy.signal.welch"] = run([sys.executable, "-c", WELCH], folder)
        Path(folder, "tracks.csv").unlink()
        spiraltrack(f"synth --size 96x96 --amplitude 4 --frames {frames} -o movie.tif", folder)
        spiraltrack("track movie.tif --grid 32,48 -o movie.csv", folder)
        return figures | {line: spiraltrack(line, folder) for line in ON_MOVIE}


def main(frames=100_000, parent=None):
    lengths = int(frames) // 10, int(frames)
    short, long = (time_length(length, parent, length == lengths[0]) for length in lengths)
    print(
        f"| Command | {lengths[0]:,} frames | {lengths[1]:,} frames | Growth |\n|---|---|---|---|"
    )
    for name in short:
        cells = [
            "{:.2f} s, {:.0f} MB".format(*one[name]) if name in one else "" for one in (short, long)
        ]
        growth = f"{long[name][0] / short[name][0]:.1f}" if name in long else ""
        print("|", " | ".join([name, *cells, growth]), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])

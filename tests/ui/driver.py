"""Drives the real window with mouse and keys, and reads it as a screen reader does."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

from accessible import Reader

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SPIRALTRACK_GUI", ROOT / "build/ui/spiraltrack-gui"))
PATIENCE_S = float(os.environ.get("SPIRALTRACK_PATIENCE_S", "60"))

# Without a compositor, GTK draws a frame this wide around a window.
BORDER = 5
# The canvas leaves this much free around a picture that is fitted to it.
FIT_MARGIN = (56, 8)


def wait_for(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def is_popup(window):
    """Tooltips and menus are windows too."""
    report = subprocess.run(
        ["xwininfo", "-id", window], capture_output=True, text=True, check=False
    )
    return "Override Redirect State: no" not in report.stdout


@contextlib.contextmanager
def desktop(folder, size="1280x800"):
    """A screen and a session bus of their own, for this process and its children."""
    with contextlib.ExitStack() as stack:

        def serve(*command):
            process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            )
            stack.callback(process.wait)
            stack.callback(process.terminate)
            return process.stdout.readline().strip()

        before = dict(os.environ)
        stack.callback(lambda: (os.environ.clear(), os.environ.update(before)))
        for name in ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "GTK_A11Y", "LANGUAGE"):
            os.environ.pop(name, None)
        screen = serve(
            "Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", f"{size}x24"
        )
        os.environ.update(
            DISPLAY=f":{screen}",
            XDG_RUNTIME_DIR=str(folder),
            GSETTINGS_BACKEND="memory",
            GSK_RENDERER="cairo",
            GIO_USE_VFS="local",
            ADW_DISABLE_PORTAL="1",
            LC_ALL="C.UTF-8",
        )
        bus = serve("dbus-daemon", "--session", "--nofork", "--print-address")
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = bus
        yield


class Window:
    """One run of the program, whose home is `home`."""

    def __init__(self, home, *arguments, env=None):
        self.reader = Reader()
        self.log = Path(home) / f"messages-{time.monotonic_ns()}.txt"
        settings = Path(home) / ".config/gtk-4.0/settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text("[Settings]\ngtk-enable-animations=0\ngtk-font-name=Cantarell 11\n")
        folders = {"CONFIG": ".config", "STATE": ".state", "DATA": ".data", "CACHE": ".cache"}
        env = {f"XDG_{kind}_HOME": f"{home}/{name}" for kind, name in folders.items()} | (env or {})
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [PROGRAM, *map(str, arguments)],
                stderr=log,
                cwd=home,
                env={**os.environ, "HOME": str(home), **env},
            )
        self.focused = None
        wait_for(self.windows, "the window")

    def windows(self):
        """The ids of the windows that are shown, oldest first."""
        assert self.process.poll() is None, self.log.read_text()
        found = xdotool("search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", "")
        return sorted(int(window) for window in found.split() if not is_popup(window))

    def focus(self):
        """Gives the keys to the newest window, as a window manager would."""
        newest = self.windows()[-1]
        if newest != self.focused:
            xdotool("windowfocus", "--sync", newest)
            self.focused = newest
            time.sleep(0.2)

    def look_for(self, matches, what):
        def look():
            assert self.process.poll() is None, self.messages()
            return next(filter(matches, self.reader.widgets()), None)

        return wait_for(look, what)

    def find(self, name, role=None):
        names = (name, f"{name} {name}")  # GTK 4.8 gives some names twice over.
        return self.look_for(lambda it: it.name in names and role in (None, it.role), name)

    def wait_for_text(self, part):
        return self.look_for(lambda it: part in it.name, part).name

    def shows(self, part):
        return any(part in it.name for it in self.reader.widgets())

    def colour_at(self, x, y):
        crop = f"1x1+{round(x + BORDER)}+{round(y + BORDER)}"
        command = ["import", "-silent", "-window", "root", "-crop", crop, "-depth", "8", "rgb:-"]
        return tuple(subprocess.check_output(command))

    def keys(self, *keys):
        self.focus()
        xdotool("key", "--delay", 40, *keys)

    def type(self, text):
        self.focus()
        xdotool("type", "--delay", 3, "--", text.replace("\n", "\r"))

    def point(self, x, y):
        self.focus()
        x, y = round(x + BORDER), round(y + BORDER)
        xdotool("mousemove", "--window", self.focused, x, y, "sleep", 0.05)

    def click_at(self, x, y, button=1, count=1):
        self.point(x, y)
        xdotool("click", "--repeat", count, "--delay", 60, button)

    def click(self, name, role=None):
        box = self.find(name, role)
        self.click_at(box.x + box.width / 2, box.y + box.height / 2)

    def fill(self, name, text):
        self.click(name, "text")
        self.keys("ctrl+a")
        self.type(f"{text}\n")

    def drag(self, *points):
        self.point(*points[0])
        xdotool("mousedown", 1)
        for point in points[1:]:
            self.point(*point)
        xdotool("mouseup", 1, "sleep", 0.1)

    def picture(self, width, height):
        """Maps the pixels of a fitted movie of this size to places in the window."""
        box = self.find("Picture")
        zoom = min(
            (box.width - 2 * FIT_MARGIN[0]) / width, (box.height - 2 * FIT_MARGIN[1]) / height
        )
        return lambda x, y: (
            box.x + box.width / 2 + (x - (width - 1) / 2) * zoom,
            box.y + box.height / 2 + (y - (height - 1) / 2) * zoom,
        )

    def activate(self, action, *parameters):
        """Stands for choosing a menu's item."""
        scope, name = action.split(".")
        path = "/org/spiraltrack/Spiraltrack" + ("/window/1" if scope == "win" else "")
        values = ", ".join(f"<{parameter!r}>" for parameter in parameters)
        subprocess.run(
            ["gdbus", "call", "--session", "--dest", "org.spiraltrack.Spiraltrack"]
            + ["--object-path", path, "--method", "org.gtk.Actions.Activate"]
            + [name, f"[{values}]", "{}"],
            check=True,
            capture_output=True,
        )

    @contextlib.contextmanager
    def dialog(self, opener):
        """Calls `opener`, and waits for a dialog to come and, after the block, to go."""
        before = set(self.windows())
        opener()
        new = wait_for(lambda: set(self.windows()) - before, "a dialog")
        yield
        wait_for(
            lambda: self.process.poll() is not None or not new & set(self.windows()), "its end"
        )

    def choose(self, opener, path):
        """Answers a file dialog."""
        with self.dialog(opener):
            self.keys("ctrl+l", "ctrl+a")
            self.type(str(path))
            time.sleep(0.3)
            self.keys("Return")

    def export(self, opener, path):
        self.choose(opener, path)
        wait_for(Path(path).exists, path)
        return path

    def title(self):
        return xdotool("getwindowname", self.windows()[0]).strip()

    def screenshot(self, path):
        subprocess.run(["import", "-window", "root", str(path)], check=True)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.reader.bus.close()

    def messages(self):
        return self.log.read_text()

"""Takes the README's picture of the window: python3 tests/ui/screenshot.py"""

import subprocess
import tempfile
import time

from driver import BORDER, ROOT, Window, desktop

PICTURE = ROOT / "docs/window.png"

with tempfile.TemporaryDirectory() as home, desktop(home):
    window = Window(home)
    window.click("Try a Sample")
    window.find("Picture")
    with window.dialog(lambda: window.keys("ctrl+p")):
        window.type("7\t21\n")
    window.wait_for_text("7 regions")
    window.keys("ctrl+Return")
    window.wait_for_text("Region 6, 100% found")
    window.fill("Frame", "130")
    window.click("Region 1, 100% found")
    window.point(640, 20)
    time.sleep(5)
    window.screenshot(PICTURE)
    window.kill()
subprocess.run(
    ["mogrify", "-shave", f"{BORDER}x{BORDER}", "+repage", "-strip", PICTURE], check=True
)

"""ImageJ's .roi files, built from the layout that ImageJ documents."""

import struct

POLYGON, RECTANGLE, OVAL, LINE, POINTS = 0, 1, 2, 3, 10


def roi(kind, box, *, points=(), path=(), name="", position=0, czt=(0, 0, 0), **extra):
    """`extra` may hold `options`, `corner`, and `positions`, one for each point."""
    left, top, width, height = box
    body = struct.pack(f">{len(path)}f", *path)
    for axis, origin in enumerate((left, top)):
        body += b"".join(struct.pack(">h", int(point[axis]) - origin) for point in points)
    for axis in (0, 1):
        body += b"".join(struct.pack(">f", point[axis]) for point in points)
    second = 64 + len(body)
    options = extra.get("options", 0) | (128 if points else 0)
    header = struct.pack(
        ">4shBx4hH18xi10xh2xhii",
        *(b"Iout", 228, kind, top, left, top + height, left + width, len(points), len(path)),
        *(options, extra.get("corner", 0), position, second),
    )
    text = name.encode("utf-16-be")
    counters = b"".join(struct.pack(">i", each << 8) for each in extra.get("positions", ()))
    counters_at = second + 64 + len(text) if counters else 0
    more = struct.pack(">4x5i24xi12x", *czt, second + 64, len(text) // 2, counters_at)
    return header + body + more + text + counters

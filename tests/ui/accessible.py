"""A program's widgets as a screen reader sees them, over the accessibility bus."""

import contextlib
from dataclasses import dataclass

from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

WINDOW_COORDINATES = 1
# By number, as GTK's names for them differ between versions.
ROLES = {
    7: "check box",
    11: "combo box",
    27: "image",
    29: "label",
    37: "page tab",
    39: "panel",
    43: "push button",
    48: "scroll bar",
    51: "slider",
    61: "text",
    62: "toggle button",
}


@dataclass
class Widget:
    role: str
    name: str
    x: int
    y: int
    width: int
    height: int


class Reader:
    def __init__(self):
        with open_dbus_connection() as session:
            launcher = DBusAddress("/org/a11y/bus", "org.a11y.Bus", "org.a11y.Bus")
            reply = session.send_and_get_reply(new_method_call(launcher, "GetAddress"))
        self.bus = open_dbus_connection(unwrap_msg(reply)[0])

    def _ask(self, message):
        return unwrap_msg(self.bus.send_and_get_reply(message, timeout=60))[0]

    def _call(self, node, method, *arguments, interface="Accessible"):
        address = DBusAddress(node[1], node[0], f"org.a11y.atspi.{interface}")
        return self._ask(new_method_call(address, method, *arguments))

    def _walk(self, node):
        role = ROLES.get(self._call(node, "GetRole"), "other")
        # A stack's pages have no size, and GTK lists those that are out of view too.
        with contextlib.suppress(DBusErrorResponse):
            box = self._call(node, "GetExtents", "u", (WINDOW_COORDINATES,), interface="Component")
            if role == "scroll bar" or (box[2] <= 0 and role != "panel"):
                return
            address = DBusAddress(node[1], node[0], "org.a11y.atspi.Accessible")
            yield Widget(role, self._ask(Properties(address).get("Name"))[1], *box)
        for child in self._call(node, "GetChildren"):
            yield from self._walk(child)

    def widgets(self):
        """What the newest window shows. Widgets that go meanwhile cut the list short."""
        registry = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
        with contextlib.suppress(DBusErrorResponse):
            for program in self._call(registry, "GetChildren")[-1:]:
                for window in self._call(program, "GetChildren")[-1:]:
                    yield from self._walk(window)

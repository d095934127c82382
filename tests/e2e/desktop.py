"""A private Xvfb display, with real key and mouse events from xdotool."""

import contextlib
import ctypes
import os
import subprocess

from server_fixture import start_process


class Desktop:
    def __init__(self, display):
        self.env = {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}

    def run_xdotool(self, *arguments):
        return subprocess.run(["xdotool", *map(str, arguments)], env=self.env, check=True,
                              capture_output=True, text=True,
                              timeout=60).stdout

    def remove_focus(self):
        """Sets the input focus to None, which xdotool cannot do."""
        xlib = ctypes.CDLL("libX11.so.6")
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(self.env["DISPLAY"].encode()))
        xlib.XSetInputFocus(display, ctypes.c_ulong(0), 0, ctypes.c_ulong(0))
        xlib.XCloseDisplay(display)

    def is_pointer_free(self):
        return self.run_xdotool("mousemove", 0, 0, "getmouselocation").startswith("x:0 y:0 ")

    @contextlib.contextmanager
    def start_viewer(self, *args, **options):
        with start_process("tidewire", "--size", "160x100", "--fps", 10, "--json", "--mute", *args, env=self.env,
                           **options) as process:
            self.window = self.run_xdotool("search", "--sync", "--onlyvisible", "--name", "^Tidewire$").split()[0]
            self.run_xdotool("mousemove", "--window", self.window, 5, 5, "windowfocus", "--sync", self.window)
            yield process


@contextlib.contextmanager
def open_desktop(size="640x400"):
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            yield Desktop(":" + screen.stdout.readline().strip())
        finally:
            screen.terminate()

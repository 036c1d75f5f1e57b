"""A command on a terminal of its own."""

import fcntl
import os
import pty
import struct
import subprocess
import termios
from contextlib import contextmanager, suppress

from tests.support.waiting import eventually


class Terminal:
    def __init__(self, descriptor):
        self.descriptor, self.output, self.process = descriptor, b"", None

    def type(self, keys):
        os.write(self.descriptor, keys.encode())

    def resize(self, columns, lines):
        fcntl.ioctl(self.descriptor, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def read(self):
        with suppress(OSError):  # there is no more for now, or the command has ended
            while data := os.read(self.descriptor, 65536):
                self.output += data
        return self.output.decode(errors="replace")

    async def shows(self, text):
        def check():
            assert text in self.read(), self.output[-2000:]
            return True

        await eventually(check, timeout=60)

    async def exit_code(self):
        await eventually(lambda: self.read() is not None and self.process.poll() is not None, timeout=60)
        return self.process.returncode


@contextmanager
def on_a_terminal(*command, size=(100, 24), env=os.environ):
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    terminal = Terminal(ours)
    terminal.resize(*size)
    env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(["setsid", "--ctty", *command], env=env, **streams) as terminal.process:
        try:
            yield terminal
        finally:
            terminal.process.kill()
            os.close(theirs)
            os.close(ours)

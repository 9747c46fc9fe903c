"""Runs a program in a tall terminal, joined to this process's input and output."""

import fcntl
import os
import pty
import shutil
import struct
import sys
import termios
import threading
from contextlib import suppress

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 60, 160, 0, 0))
    os.execvp(sys.argv[1], sys.argv[1:])


def show():
    with suppress(OSError), open(terminal, "rb", 0, closefd=False) as screen, open(1, "wb", 0) as output:
        shutil.copyfileobj(screen, output)


threading.Thread(target=show, daemon=True).start()
while keys := os.read(0, 4096):
    os.write(terminal, keys)
os.kill(pid, 9)
os.waitpid(pid, 0)

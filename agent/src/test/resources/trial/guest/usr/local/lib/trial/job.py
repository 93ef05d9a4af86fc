"""job.py KIND PATH [NAME]: holds a file in one of the KINDS, and never syncs it.

NAME is where the other client finds the file in the jobs' directory: "file", or "image:file" inside an ext4 image.
Standard output tells the host how many bytes the kernel has accepted.
"""

import fcntl
import os
import signal
import socket
import sys
import time

from content import Content

FIRST_WRITE = 64 * 1024

kind, path = sys.argv[1:3]
name = sys.argv[3] if len(sys.argv) > 3 else os.path.basename(path)
content = Content(name)
file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
written = 0


def count(length):
    global written
    written += length
    os.write(1, f"wrote {name} {written}\n".encode())


def write(length):
    count(os.write(file, content.at(written, length)))


def ready():
    # The listing leaves this client with a lock on the directory.
    os.listdir(os.path.dirname(path))
    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"READY=1", os.environ["NOTIFY_SOCKET"])


def append():
    write(FIRST_WRITE)
    ready()
    while True:
        time.sleep(0.2)
        write(100)


def flock():
    fcntl.flock(file, fcntl.LOCK_EX)
    write(FIRST_WRITE)
    ready()
    signal.pause()


def memory_map():
    # Python's own mmap keeps a copy of the descriptor, and the map must be the only hold.
    import ctypes
    import mmap

    size = 16 * FIRST_WRITE
    os.ftruncate(file, size)
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    start = libc.mmap(None, ctypes.c_size_t(size), mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, file, ctypes.c_long(0))
    os.close(file)

    def store(length):
        ctypes.memmove(start + written, content.at(written, length), length)
        count(length)

    store(FIRST_WRITE)
    ready()
    while written + 100 <= size:
        time.sleep(0.2)
        store(100)


KINDS = {"append": append, "flock": flock, "map": memory_map}
KINDS[kind]()

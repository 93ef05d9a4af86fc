"""job.py KIND PATH [ARGUMENT]: writes a file in one of the KINDS, and syncs nothing unless its kind says so.

Standard output tells the host how many bytes the kernel has accepted, and the name by which the other client finds
them in the jobs' directory: "file", or "image:file" inside an ext4 image.
"""

import fcntl
import os
import signal
import socket
import sys
import threading
import time

from content import Content

FIRST_WRITE = 64 * 1024
MIB = 1 << 20


def tell(name, length):
    os.write(1, f"wrote {name} {length}\n".encode())


class Output:
    def __init__(self, path, name=None):
        self.name = name or os.path.basename(path)
        self.content = Content(self.name)
        self.file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o666)
        self.written = 0

    def count(self, length):
        self.written += length
        tell(self.name, self.written)

    def write(self, length):
        self.count(os.write(self.file, self.content.at(self.written, length)))
        return self

    def fill(self, mebibytes):
        # Lustre 2.17 takes larger writes past the cache.
        end = self.written + mebibytes * MIB
        while self.written < end:
            self.write(min(MIB, end - self.written))
        return self

    def close(self):
        os.close(self.file)


def ready(path=None):
    if path:
        # The listing leaves this client with a lock on the directory.
        os.listdir(os.path.dirname(path))
    socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b"READY=1", os.environ["NOTIFY_SOCKET"])


def announce(news, work, seconds):
    """Calls news when the work is done, or after that long: a write that is paced waits for the servers."""
    timer = threading.Timer(seconds, news)
    timer.start()
    work()
    timer.cancel()
    news()


def keep_appending(*outputs, length=100):
    while True:
        time.sleep(0.2)
        for output in outputs:
            output.write(length)


def append(path, name=None):
    log = Output(path, name).write(FIRST_WRITE)
    ready(path)
    keep_appending(log)


def closed(path):
    for number in (1, 2):
        Output(f"{path}-{number}").write(3 * FIRST_WRITE + 100).close()
    ready(path)


def small(path):
    """Two results that are closed, and two logs that are open."""
    logs = [Output(f"{path}-log-{number}").write(FIRST_WRITE) for number in (1, 2)]
    closed(path)
    keep_appending(*logs)


def gather_grant(path):
    """An OST lets a client hold 8 MiB more unwritten with each write that it gets, and a busy node has sent many."""
    with open(path, "xb", buffering=0) as file:
        for _ in range(18):
            os.pwrite(file.fileno(), b"..", MIB - 1)
            os.fsync(file.fileno())


def burst(path, mebibytes, length=100):
    gather_grant(path + ".first")
    big = Output(path)
    announce(ready, lambda: big.fill(int(mebibytes)), 3)
    keep_appending(big, length=length)


def stubborn(path, mebibytes):
    """Goes on at 5 MiB/s until it is killed."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    burst(path, mebibytes, MIB)


def flood(path):
    """Writes without pause."""
    gather_grant(path + ".first")
    big = Output(path)
    ready()
    while True:
        big.fill(1)


def finish(path, mebibytes):
    """Exits 0 as soon as its last write has been accepted."""
    gather_grant(path + ".first")
    Output(path).fill(int(mebibytes)).close()
    ready()


def saver(path, old_mebibytes, new_mebibytes):
    """Has a checkpoint that is synced, and a log. On SIGTERM it writes PATH.new, and renames that over the old."""
    gather_grant(path + ".first")
    old = Output(path).fill(int(old_mebibytes))
    os.fsync(old.file)
    old.close()
    log = Output(path + ".log").write(FIRST_WRITE)

    def save(*_):
        Output(path + ".new").fill(int(new_mebibytes)).close()
        os.rename(path + ".new", path)
        sys.exit(0)

    signal.signal(signal.SIGTERM, save)
    ready(path)
    keep_appending(log)


def cued(path):
    """Takes its lock and its grant at once, so that it needs no server when the cue comes."""
    output = Output(path, "down/" + os.path.basename(path))
    os.pwrite(output.file, b"\0", 0)
    os.fsync(output.file)
    ready(path)
    while not os.path.exists("/run/cue"):
        time.sleep(0.1)
    announce(lambda: open("/tmp/cue-taken", "w").close(), lambda: output.fill(2), 1)
    signal.pause()


def checkpoint(path):
    """Has nothing open until it is warned. The checkpoint counts as due from the start."""
    size = 8 * MIB
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    tell(os.path.basename(path), size)
    open("/tmp/computing", "x").close()
    signal.sigwait([signal.SIGUSR1])
    # By then an agent that does not wait for the job has sealed the mount.
    time.sleep(2)
    Output(path).fill(size // MIB).close()


def flock(path):
    output = Output(path)
    fcntl.flock(output.file, fcntl.LOCK_EX)
    output.write(FIRST_WRITE)
    ready(path)
    signal.pause()


def memory_map(path):
    # Python's own mmap keeps a copy of the descriptor, and the map must be the only hold.
    import ctypes
    import mmap

    output = Output(path)
    size = 16 * FIRST_WRITE
    os.ftruncate(output.file, size)
    libc = ctypes.CDLL(None)
    libc.mmap.restype = ctypes.c_void_p
    access = mmap.PROT_READ | mmap.PROT_WRITE
    start = libc.mmap(None, ctypes.c_size_t(size), access, mmap.MAP_SHARED, output.file, ctypes.c_long(0))
    output.close()

    def store(length):
        ctypes.memmove(start + output.written, bytes(output.content.at(output.written, length)), length)
        output.count(length)

    store(FIRST_WRITE)
    ready(path)
    while output.written + 100 <= size:
        time.sleep(0.2)
        store(100)


KINDS = {kind.__name__: kind for kind in (append, closed, small, burst, stubborn, flood, finish, saver, cued, checkpoint, flock)}
KINDS["map"] = memory_map
KINDS[sys.argv[1]](*sys.argv[2:])

"""peer.py DIRECTORY NODE PATIENCE NAME=WRITTEN...: what the other client meets after the node's death.

Prints the stall in seconds, then each name with the number of its bytes that are lost.
After PATIENCE seconds the server evicts the node, so that the loss can still be counted.
"""

import fcntl
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from content import Content

# These files are on an OST that is down, where any use would wait for it.
DOWN = "down/"


def read(path):
    with open(path, "rb", buffering=0) as file:
        file.read(128 * 1024)


def append(path):
    # A zero never passes for one of the job's bytes.
    with open(path, "ab", buffering=0) as file:
        file.write(b"\0")


def flock(path):
    with open(path, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)


def create_beside(path):
    open(path + ".peer", "x").close()


def timed(use, path):
    start = time.monotonic()
    with suppress(FileNotFoundError):
        use(path)
    return time.monotonic() - start


def stall(paths, node, patience):
    uses = [(use, path) for path in paths for use in (read, append, flock, create_beside)]
    with ThreadPoolExecutor(len(uses)) as pool:
        running = [pool.submit(timed, *use) for use in uses]
        if wait(running, patience).not_done:
            subprocess.run(["lustre-server", "evict", node], check=True, stdout=subprocess.DEVNULL)
        return max(use.result() for use in running)


def lost(name, written):
    if name.startswith(DOWN):
        return written
    image, _, inside = name.rpartition(":")
    if not image:
        return Content(name).missing_from(name, written)
    # A copy, because mounting replays the journal. cp would seek holes for ever: osd-wbcfs answers 0 to every seek.
    subprocess.run(f"dd status=none bs=1M if={image} of=/tmp/image && mount -o loop /tmp/image /mnt", shell=True, check=True)
    try:
        return Content(name).missing_from("/mnt/" + inside, written)
    finally:
        subprocess.run(["umount", "/mnt"], check=True)


directory, node, patience, *claims = sys.argv[1:]
files = dict(claim.split("=") for claim in claims)
print(stall({directory + "/" + name.split(":")[0] for name in files if not name.startswith(DOWN)}, node, float(patience)))
os.chdir(directory)
for name, written in files.items():
    print(name, lost(name, int(written)))

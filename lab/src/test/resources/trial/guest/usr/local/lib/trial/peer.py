"""peer.py DIRECTORY NODE PATIENCE IN_USE NAME=WRITTEN...: what the other client meets after the node's death.

Prints the stall in seconds, then each name with the bytes that it should hold and the number of those that are lost.
IN_USE has names with commas, whose stall does not count.
After PATIENCE seconds the server evicts the node, so that the loss can still be counted.
"""

import fcntl
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from glob import glob

from content import Content

# These files are on an OST that is down, where any use would wait for it.
DOWN = "down/"
# A file with this ending is renamed over the one without it, once it is complete.
DRAFT = ".new"


def read(path):
    with open(path, "rb", buffering=0) as file:
        file.read(128 * 1024)


def append(path):
    # A zero never passes for one of the job's bytes. A file that has been renamed must not come back.
    with open(os.open(path, os.O_WRONLY | os.O_APPEND), "wb", buffering=0) as file:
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


def evict(node):
    subprocess.run(["lustre-server", "evict", node], check=True, stdout=subprocess.DEVNULL)


def stall(paths, node, patience):
    uses = [(use, path) for path in paths for use in (read, append, flock, create_beside)]
    with ThreadPoolExecutor(len(uses)) as pool:
        running = [pool.submit(timed, *use) for use in uses]
        if wait(running, patience).not_done:
            evict(node)
        return max(use.result() for use in running)


def lost(name, written, written_as):
    if name.startswith(DOWN):
        return written
    image, _, inside = name.rpartition(":")
    if not image:
        return Content(written_as).missing_from(name, written)
    # A copy, because mounting replays the journal. cp would seek holes for ever: osd-wbcfs answers 0 to every seek.
    subprocess.run(f"dd status=none bs=1M if={image} of=/tmp/image && mount -o loop /tmp/image /mnt", shell=True, check=True)
    try:
        return Content(written_as).missing_from("/mnt/" + inside, written)
    finally:
        subprocess.run(["umount", "/mnt"], check=True)


def last_names(names):
    """The name that each file has now, and the one under which it was written."""
    present = os.listdir()
    renamed = {name.removesuffix(DRAFT): name for name in names if name.endswith(DRAFT) and name not in present}
    return {name: renamed.get(name, name) for name in names if name not in renamed.values()}


directory, node, patience, in_use, *claims = sys.argv[1:]
files = {name: int(written) for name, written in (claim.split("=") for claim in claims)}
idle = {name for name in files if not name.startswith(DOWN) and name not in in_use.split(",")}
print(stall({directory + "/" + name.split(":")[0] for name in idle}, node, float(patience)))
if in_use:
    evict(node)
os.chdir(directory)
# The bytes are compared anyway, and checksums are slow to emulate.
for switch in glob("/sys/fs/lustre/osc/*/checksums"):
    with open(switch, "w") as file:
        file.write("0")
for name, written_as in last_names(files).items():
    print(name, files[written_as], lost(name, files[written_as], written_as))

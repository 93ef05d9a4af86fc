"""cache.py PATH MEBIBYTES: prints how fast one OST's locks are dropped with that much clean cache under them.

It leaves the cache full again.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

MIB = 1 << 20


def cached_mebibytes():
    line = next(line for line in open("/proc/meminfo") if line.startswith("Cached:"))
    return int(line.split()[1]) // 1024


def fill():
    with open(path, "rb", buffering=0) as file:
        block = bytearray(MIB)
        for _ in range(size):
            file.readinto(block)


path, size = sys.argv[1], int(sys.argv[2])
# The first OST's object stays empty, so its pages are cached without crossing the link.
subprocess.run(f"lfs setstripe --stripe-count 2 --stripe-index 0 --stripe-size {size}M {path}".split(), check=True)
with open(path, "r+b", buffering=0) as file:
    os.pwrite(file.fileno(), b".", size * MIB)
    os.fsync(file.fileno())
fill()
(locks,) = Path("/sys/fs/lustre/ldlm/namespaces").glob("*-OST0000-osc-*/lru_size")
before = cached_mebibytes()
start = time.monotonic()
locks.write_text("clear")
seconds = time.monotonic() - start
dropped = before - cached_mebibytes()
if dropped < size / 2:
    sys.exit(f"only {dropped} of {size} MiB left the cache")
print(f"dropped {dropped} MiB in {seconds:.3f} s, or 100 GiB in {seconds * 100 * 1024 / dropped:.0f} s")
fill()

"""cost.py DIRECTORY: prints how much longer three kinds of work take while the agent runs than while it is stopped.

Each is timed without the agent, with it, and without it again, so that a drift cancels out.
"""

import os
import signal
import subprocess
import sys
import time

MIB = 1 << 20
FLUSH_INTERVAL = 2
BLOCK = b"x" * MIB

os.chdir(sys.argv[1])
agent = int(subprocess.check_output(["systemctl", "show", "--property=MainPID", "--value", "lustre-guard"]))


def write(name, mebibytes):
    with open(name, "wb", buffering=0) as file:
        for _ in range(mebibytes):
            file.write(BLOCK)
        os.fsync(file.fileno())


def stream():
    write(f"stream-{time.monotonic()}", 20)


def reread():
    with open("input", "rb", buffering=0) as file:
        while file.read(64 * 1024):
            pass


def stat():
    for name in NAMES:
        os.stat(name)


def switch(how):
    if agent:
        os.kill(agent, how)
    # An agent that goes on again first does what is overdue.
    time.sleep(0.3)


def pace(work, seconds):
    """The time for each call."""
    start = time.monotonic()
    calls = 0
    while time.monotonic() < start + seconds:
        work()
        calls += 1
    seconds = time.monotonic() - start
    with open("/dev/console", "w") as log:
        print(f"{work.__name__}: {calls} calls in {seconds:.3f} s", file=log)
    return seconds / calls


def cost(work):
    switch(signal.SIGSTOP)
    before = pace(work, 0.25)
    switch(signal.SIGCONT)
    guarded = pace(work, FLUSH_INTERVAL)
    switch(signal.SIGSTOP)
    after = pace(work, 0.25)
    switch(signal.SIGCONT)
    return f"{2 * guarded / (before + after) - 1:+.1%}"


NAMES = [f"empty-{number}" for number in range(20)]
for name in NAMES:
    open(name, "x").close()
write("input", 4)
stat()
reread()
print(f"streaming {cost(stream)}, re-reading {cost(reread)}, stat {cost(stat)}")

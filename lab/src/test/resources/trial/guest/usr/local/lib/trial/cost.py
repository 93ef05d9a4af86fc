"""cost.py writes|reads DIRECTORY: prints how much longer each kind of work takes with the agent than without it.

The console gets the times themselves.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from itertools import count
from operator import sub
from pathlib import Path
from statistics import stdev

MIB = 1 << 20
BLOCK = b"x" * MIB
FLUSH_INTERVAL = 2
SLOW, FAST = 1, 4
STREAM_SECONDS = 8
# A turn has to outlast FLUSH_INTERVAL, or the shield could do its work between turns.
SMALL_FILES, ROUNDS = 2000, 4
# In the order in which to write them: Lustre raises the second to fit the first.
LIMITS = ("max_rpcs_in_flight", "max_dirty_mb")
OSC = Path("/sys/fs/lustre/osc")
NUMBERS = count()
NAMES = [f"empty-{letter}" for letter in "abcdefghijklmnopqrst"]


def run(command):
    return subprocess.check_output(command.split(), text=True)


def limits(targets):
    return {target / name: (target / name).read_text() for target in sorted(targets) for name in LIMITS}


@contextmanager
def stopped():
    if AGENT:
        os.kill(AGENT, signal.SIGSTOP)
    yield
    if AGENT:
        os.kill(AGENT, signal.SIGCONT)
    # An agent that goes on again first does what is overdue.
    time.sleep(0.3)


def default_limits():
    """Those of a second mount, which the agent never sees."""
    source = next(line.split()[0] for line in open("/proc/mounts") if " lustre " in line)
    with stopped():
        run(f"mount -t lustre {source} /mnt")
        run("lfs df /mnt")
        fresh = limits(set(OSC.iterdir()) - TARGETS)
        run("umount /mnt")
    return dict(zip(limits(TARGETS), fresh.values(), strict=True))


@contextmanager
def unguarded():
    """A stopped agent leaves its limits in place, so they are lifted for that time. It must end before the watchdog."""
    with stopped():
        paced = limits(TARGETS)
        for file, value in DEFAULTS.items():
            file.write_text(value)
        yield
        for file, value in paced.items():
            file.write_text(value)


def link(mebibytes_each_second):
    run(f"link-rate {mebibytes_each_second * 1024}")


def write(blocks, block=BLOCK, sync=False):
    with open(f"{next(NUMBERS)}.out", "xb", buffering=0) as file:
        for _ in range(blocks):
            file.write(block)
        if sync:
            os.fsync(file.fileno())


def stream(rate):
    link(rate)
    return timed(f"stream at {rate} MiB/s", lambda: write(STREAM_SECONDS * rate, sync=True))


def bursts():
    """Each burst takes the link 5 s, and the job then computes for as long."""

    def step():
        write(5 * FAST)
        time.sleep(5)

    return timed("burst", step)


def small_files():
    """Until they are on the servers. Or else the job without the agent would be charged for only a part of its work."""

    def create():
        for _ in range(SMALL_FILES // ROUNDS):
            write(1, BLOCK[:4096])
        os.sync()

    return timed("small files", create)


def read_and_stat():
    with open("input", "rb", buffering=0) as file:
        while file.read(64 * 1024):
            pass
    for name in NAMES:
        os.stat(name)


def timed(what, work, at_least=0):
    """The time for each call."""
    start = time.monotonic()
    calls = 0
    while not calls or time.monotonic() < start + at_least:
        work()
        calls += 1
    seconds = time.monotonic() - start
    with open("/dev/console", "w") as log:
        print(f"{what}: {calls} in {seconds:.3f} s, limits", *map(str.strip, limits(TARGETS).values()), file=log)
    return seconds / calls


def without_agent(measure, *arguments):
    with unguarded():
        return measure(*arguments)


def cost(guarded, free):
    return f"{guarded / free - 1:+.1%}"


def cost_in_turns(measure):
    """With the agent and without it, each going first as often as the other, so that a drift cancels out.

    The server answers at the host's speed, which varies. So the standard error is given too.
    """
    # The first turn also pays for the emulator's translation.
    measure()
    seconds = {nullcontext: [], unguarded: []}
    for turn in range(ROUNDS):
        for condition in list(seconds)[:: -1 if turn % 2 else 1]:
            with condition():
                seconds[condition].append(measure())
    guarded, free = seconds.values()
    error = stdev(map(sub, guarded, free)) * ROUNDS**0.5 / sum(free)
    return f"{cost(sum(guarded), sum(free))} (error {error:.1%})"


def cost_in_cache(work):
    """This needs no server, so a short time is exact. With the agent it spans a whole cycle of the shield."""
    work()
    before = without_agent(timed, "cached reads", work, 0.1)
    guarded = timed("cached reads", work, FLUSH_INTERVAL)
    return cost(guarded, (before + without_agent(timed, "cached reads", work, 0.1)) / 2)


def writes():
    # The agent meets these in a row, so that it has the slow link's rate when the link changes.
    guarded = stream(SLOW), stream(FAST), bursts()
    free = without_agent(stream, SLOW), without_agent(stream, FAST), without_agent(bursts)
    costs = dict(zip(("streaming", "faster link", "bursts"), map(cost, guarded, free)))
    run("lfs setstripe --stripe-count 1 .")
    os.sync()
    return costs | {"small files": cost_in_turns(small_files)}


def reads():
    for name in NAMES:
        open(name, "x").close()
    with open("input", "xb") as file:
        file.write(BLOCK)
    os.sync()
    return {"cached reads": cost_in_cache(read_and_stat)}


kind, directory = sys.argv[1:]
os.chdir(directory)
AGENT = int(run("systemctl show --property=MainPID --value lustre-guard"))
TARGETS = set(OSC.iterdir())
DEFAULTS = default_limits()
costs = {"writes": writes, "reads": reads}[kind]()
print(", ".join(map(" ".join, costs.items())))

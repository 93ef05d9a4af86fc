"""application.py NAME SIGNAL: notes each signal in $DIR/out/NAME. On that one, saves to Lustre and exits 0.

It has nothing open on Lustre until then, and takes long enough for a second signal to show.
"""
import os
import signal
import sys
import time

name, awaited = sys.argv[1:]
name = name.replace("%t", os.environ.get("SLURM_PROCID", ""))
notes = os.open(f"{os.environ['DIR']}/out/{name}", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
signals = {signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, signals)
os.write(notes, b"ready ")


def note(received):
    short = signal.Signals(received.si_signo).name[3:]
    os.write(notes, f"{short} ".encode())
    return short


while note(signal.sigwaitinfo(signals)) != awaited:
    pass
time.sleep(0.7)
while late := signal.sigtimedwait(signals, 0):
    note(late)
with open(f"{os.environ['DIR']}/lustre/{name}", "w") as checkpoint:
    checkpoint.write("state")
os.write(notes, b"saved")

"""The program that mpi.sbatch runs. Its ranks agree on when to stop, so that all save the same step."""
import os
import signal
import sys
import time
from pathlib import Path

from mpi4py import MPI

world, checkpoint, asked = MPI.COMM_WORLD, Path(sys.argv[1]), []
for each in signal.SIGUSR1, signal.SIGTERM:
    signal.signal(each, lambda *_: asked.append(True))


def say(text):
    if world.rank == 0:
        print(text, flush=True)


step = int(checkpoint.read_text()) if checkpoint.exists() else 0
say(f"starting at step {step}")
while step < 600:
    if world.allreduce(len(asked)):
        if world.rank == 0:
            with open(f"{checkpoint}.new", "w") as file:
                print(step, file=file, flush=True)
                os.fsync(file.fileno())
            os.replace(file.name, checkpoint)
        say(f"saved at step {step}")
        # mpirun kills the other ranks when one fails, so none exits before all have saved.
        world.barrier()
        sys.exit(1)
    time.sleep(0.1)
    step += 1
    say(f"did step {step}")
say("finished")

"""shapes.py SHAPE NAME: programs whose save on SIGTERM needs others. Each notes its progress in $DIR/out/NAME."""
import os
import signal
import sys
import time

shape, name = sys.argv[1:]
asked = []
signal.signal(signal.SIGTERM, lambda *_: asked.append(True))


def note(text):
    with open(f"{os.environ['DIR']}/out/{name}", "a") as notes:
        notes.write(text)


def work(is_asked=lambda: asked):
    note("ready ")
    while not is_asked():
        time.sleep(0.05)


if shape == "piped":
    work()
    time.sleep(1)
    print("state")
elif shape == "workers":
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(2, initializer=signal.signal, initargs=(signal.SIGTERM, signal.SIG_DFL)) as pool:
        pool.submit(int).result()
        work()
        time.sleep(1)
        note(pool.submit(str, "saved").result())
elif shape == "mpi":
    from mpi4py import MPI

    name += str(MPI.COMM_WORLD.rank)
    work(lambda: MPI.COMM_WORLD.allreduce(len(asked)))
    # Longer than mpirun gives its ranks once it is signalled, and than the time that everybody has.
    time.sleep(4)
    MPI.COMM_WORLD.barrier()
    note("saved")

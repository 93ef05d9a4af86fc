import os, signal, sys, time

checkpoint, asked = sys.argv[1], []
for each in signal.SIGUSR1, signal.SIGTERM:
    signal.signal(each, lambda *_: asked.append(True))  # Only note it: save between two steps.


def save(step):
    with open(checkpoint + ".new", "w") as file:
        print(step, file=file, flush=True)  # Your model's state goes here.
        os.fsync(file.fileno())
    os.replace(file.name, checkpoint)  # The last checkpoint stays whole until this.
    print("saved at step", step)


start = int(open(checkpoint).read()) if os.path.exists(checkpoint) else 0
print("starting at step", start)
for step in range(start + 1, 601):
    time.sleep(0.1)  # Your training step goes here.
    print("did step", step)
    if asked or step % 500 == 0:
        save(step)
    if asked:
        sys.exit(1)

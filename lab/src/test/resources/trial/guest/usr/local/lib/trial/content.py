"""What a job writes: bytes that depend on the file's name and the offset, and are never zero."""

import random

# A prime, so that a page in the wrong place does not match.
PERIOD = 65521
PAGE = 4096


class Content:
    def __init__(self, name):
        self.periods = random.Random(name).randbytes(PERIOD).replace(b"\0", b"\1") * 2

    def at(self, offset, length):
        while len(self.periods) < PERIOD + length:
            self.periods *= 2
        start = offset % PERIOD
        return memoryview(self.periods)[start : start + length]

    def missing_from(self, path, written):
        """How many of the first `written` bytes are absent from the file, or wrong."""
        try:
            file = open(path, "rb")
        except FileNotFoundError:
            return written
        missing = 0
        with file:
            for offset in range(0, written, 1 << 20):
                wanted = bytes(self.at(offset, min(1 << 20, written - offset)))
                found = file.read(len(wanted))
                if found != wanted:
                    missing += sum(wrong(found[at : at + PAGE], wanted[at : at + PAGE]) for at in range(0, len(wanted), PAGE))
        return missing


def wrong(found, wanted):
    if found == wanted:
        return 0
    if found == bytes(len(found)):
        return len(wanted)
    return len(wanted) - sum(a == b for a, b in zip(found, wanted))

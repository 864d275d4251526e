"""Learning and checking 30,000 messages in two Maildirs, and then one message at a time."""

import shutil
import subprocess
import sys
from functools import partial
from itertools import cycle, islice

from benchmarks.measuring import DATA, TEXTGRAPH, race, run, speed, textgraph, weighed

from textgraph.readers.mail import read_index

INDEX = DATA / "mail" / "spamassassin" / "index-shuffled"
MESSAGES = 30_000
# The most messages that a reader ever has to learn for itself, beyond the stored weights.
LAGGING = 16


def write_maildirs(folder, count):
    ham, spam = folder / "ham", folder / "spam"
    for box in "cur", "new", "tmp":
        (ham / box).mkdir(parents=True)
        (spam / box).mkdir(parents=True)
    for number, (is_spam, path) in enumerate(islice(cycle(read_index(INDEX)), count)):
        # The added line makes each copy a different message.
        copy = path.read_bytes() + b"\ncopy %d\n" % number
        ((spam if is_spam else ham) / "cur" / str(number)).write_bytes(copy)
    return ham, spam


def rows(scratch):
    (ham, spam), ours, theirs = write_maildirs(scratch, MESSAGES), scratch / "ours", scratch / "theirs"
    bogofilter = partial(run, "bogofilter", "-C", "-d", theirs, statuses=range(3))
    peaks = []

    def we_learn():
        shutil.rmtree(ours, ignore_errors=True)
        peaks.append(weighed(TEXTGRAPH, "spam", "learn", "--ham", ham, "--spam", spam, "--db", ours)[1])

    def they_learn():
        shutil.rmtree(theirs, ignore_errors=True)
        theirs.mkdir()
        bogofilter("-n", "-B", ham)
        bogofilter("-s", "-B", spam)

    a, b = race(we_learn, they_learn, rounds=3)
    yield (
        f"`learn`, {MESSAGES:,} messages",
        f"{a:.1f} s; {max(peaks):.0f} MiB in the largest process",
        f"bogofilter: {b:.1f} s",
        speed(a, b),
    )
    a, b = race(
        partial(textgraph, "spam", "check", ham, spam, "--db", ours),
        partial(bogofilter, "-T", "-B", ham, spam),
        rounds=3,
    )
    yield f"`check`, {MESSAGES:,} messages", f"{a:.1f} s", f"bogofilter: {b:.1f} s", speed(a, b)

    messages = [path.read_bytes() for _, path in read_index(INDEX)[:300]]
    socket = scratch / "socket"
    with subprocess.Popen(
        [TEXTGRAPH, "spam", "serve", "--socket", socket, "--db", ours], stderr=subprocess.PIPE
    ) as server:
        try:
            assert b"listening" in server.stderr.readline()
            times = race(
                lambda: [
                    run("spamc", "-x", "-c", "-U", socket, input=one, statuses=(0, 1)) for one in messages
                ],
                lambda: [bogofilter("-T", input=one) for one in messages],
            )
        finally:
            server.terminate()
    a, b = (1000 * time / len(messages) for time in times)
    yield "One message through `spamc` and `serve`", f"{a:.1f} ms", f"bogofilter: {b:.1f} ms", speed(a, b)

    files = iter(sorted((ham / "cur").iterdir()))
    a, b = race(
        lambda: textgraph("spam", "learn", "--spam", next(files), "--db", ours),
        lambda: textgraph("spam", "forget", next(files), "--db", ours),
        rounds=3,
    )
    yield "One correction; one `forget`", f"{a:.2f} s; {b:.2f} s", "", ""

    for message in messages[:LAGGING]:
        textgraph("spam", "learn", "--ham", "-", "--db", ours, input=message + b"\nonce more\n")
    a, b = race(
        partial(textgraph, "spam", "filter", "--db", ours, input=messages[-1]),
        partial(run, sys.executable, "-c", "import numpy"),
        rounds=21,
    )
    yield (
        "One message through `filter`",
        f"{1000 * a:.0f} ms",
        f"`import numpy`: {1000 * b:.0f} ms",
        speed(a, b),
    )

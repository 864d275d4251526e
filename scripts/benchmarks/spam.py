"""The spam filter beside bogofilter at its defaults."""

from benchmarks import spam_accuracy, spam_speed


def rows(scratch):
    yield from spam_speed.rows(scratch)
    yield from spam_accuracy.rows(scratch)

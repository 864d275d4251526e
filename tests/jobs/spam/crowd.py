"""Forks learners for test_database.py, and prints the subject of each message once it is learned."""

import itertools
import multiprocessing
import os
import random
import signal
import sys
import time

from textgraph.jobs.spam.database import Database
from textgraph.jobs.spam.filter import SpamFilter

forking = multiprocessing.get_context("fork")


def learn(spam_filter, subject, spam):
    spam_filter.learn(**{"spam" if spam else "ham": [f"Subject: {subject}\n\nsome text\n".encode()]})
    os.write(1, f"{subject}\n".encode())


def together(folder):
    def work(worker):
        start.wait()
        with SpamFilter(folder) as spam_filter:
            for number in range(4):
                learn(spam_filter, f"{worker}-{number}", number % 2)
                assert sum(spam_filter.judge().messages) > number

    start = forking.Barrier(32)
    workers = [forking.Process(target=work, args=[worker]) for worker in range(32)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0


def killed(folder):
    def work(life, ready):
        with SpamFilter(folder) as spam_filter:
            spam_filter.status()
            for number in itertools.count():
                # Half the lives have a message acknowledged first, however slow the machine is.
                if number == life % 2:
                    ready.release()
                learn(spam_filter, f"{life}-{number}", number % 2)

    rng = random.Random(0)
    for life in range(200):
        ready = forking.Semaphore(0)
        worker = forking.Process(target=work, args=[life, ready])
        worker.start()
        assert ready.acquire(timeout=60)
        # Some die in their first write, and some live to store the weights.
        time.sleep(rng.uniform(0, rng.choice([0.01, 0.15])))
        worker.kill()
        worker.join()
        assert worker.exitcode == -signal.SIGKILL


if __name__ == "__main__":
    # Whatever is imported on first use is imported here, not in every child.
    with SpamFilter(Database(None)) as scratch:
        scratch.learn([b"Subject: x\n"])
        scratch.status()
    {"together": together, "killed": killed}[sys.argv[1]](sys.argv[2])

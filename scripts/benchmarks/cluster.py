"""Two one-thread Dask workers against one, on loopback, and the bytes that cross between the processes."""

import json
import os
import subprocess
import time
from functools import partial

import psutil
from benchmarks.generated_documents import write_folder
from benchmarks.measuring import TEXTGRAPH, seconds, speed, textgraph
from benchmarks.spam_speed import write_maildirs
from distributed import Client

DOCUMENTS, WORDS, MESSAGES = 100_000, 500, 30_000


def rows(scratch):
    folder, model, db = (
        write_folder(scratch / "texts", DOCUMENTS, 20, WORDS),
        scratch / "model",
        scratch / "db",
    )
    ham, spam = write_maildirs(scratch, MESSAGES)
    textgraph("spam", "learn", "--ham", ham, "--spam", spam, "--db", db)
    train = "topics", "train", folder, "-o", model
    commands = {
        "`topics train`, Naive Bayes on hashed words": (
            *train,
            "--features=hashed",
            "--algorithm=naive-bayes",
        ),
        "`topics train`, SVM on hashed words": (*train, "--features=hashed"),
        "`topics train`, `auto`": train,
        "`topics predict`": ("topics", "predict", model, folder),
        "`spam check`": ("spam", "check", ham, spam, "--db", db),
    }
    processes = [start(scratch, "scheduler", "--port=0", "--scheduler-file=address.json")]
    try:
        while not (file := scratch / "address.json").exists() or not file.read_text().endswith("}"):
            time.sleep(0.1)
        address, results = json.loads(file.read_text())["address"], []
        for workers in 1, 2:
            processes.append(start(scratch, "worker", address, "--nthreads=1", "--no-nanny"))
            with Client(address) as client:
                client.wait_for_workers(workers)
            # So that the new worker has loaded the kernels.
            warming = write_folder(scratch / "few", 400, 20, WORDS)
            textgraph("topics", "train", warming, "-o", scratch / "few.model", "--scheduler", address)
            results.append([measured(*own, "--scheduler", address) for own in commands.values()])
    finally:
        for process in processes:
            process.kill()
            process.wait()
    for name, (alone, _), (together, moved) in zip(commands, *results, strict=True):
        each = moved / (MESSAGES if "spam" in name else DOCUMENTS)
        figures = f"{together:.1f} s; {each:,.0f} bytes a document", f"one worker: {alone:.1f} s"
        yield name, *figures, speed(together, alone)


def start(scratch, *arguments):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "DASK_TEMPORARY_DIRECTORY": str(scratch)}
    loopback = "--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"
    command = [TEXTGRAPH.with_name("dask"), *arguments, *loopback]
    return subprocess.Popen(command, cwd=scratch, env=environment, stderr=subprocess.DEVNULL)


def measured(*arguments):
    """Seconds, and all the bytes that the loopback interface carried meanwhile."""
    before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    taken = seconds(partial(textgraph, *arguments))
    return taken, psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before

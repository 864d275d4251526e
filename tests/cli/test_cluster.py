"""Against a real Dask scheduler and two workers, on loopback."""

import json
import os
import random
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from distributed import Client

from textgraph import TopicModel, cluster, collect_labelled
from textgraph.core import progress, texts
from textgraph.supervised import block_descent

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    def __init__(self, program, folder):
        self.program, self.folder, self.workers = program, folder, []
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        for _ in range(1200):
            if (file := folder / "address.json").exists() and file.read_text().endswith("}"):
                break
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments):
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        command = [self.program, *arguments, *LOOPBACK]
        return subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)

    def fill(self):
        while len(self.workers) < 2:
            self.workers.append(self.start("worker", self.address, "--nthreads", "1", "--no-nanny"))
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)

    def kill_a_worker(self):
        (worker := self.workers.pop(0)).kill()
        worker.wait()

    def tasks_done(self):
        with Client(self.address, set_as_default=False) as client:
            return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.fixture(scope="module")
def running(program, tmp_path_factory):
    started = Dask(program("dask"), tmp_path_factory.mktemp("dask"))
    yield started
    for process in *started.workers, started.scheduler:
        process.kill()
        process.wait()


@pytest.fixture
def dask(running):
    running.fill()
    return running


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Enough text for several parts, in classes that overlap."""
    root, chance = tmp_path_factory.mktemp("documents"), random.Random(0)
    for number in range(1200):
        path = root / ("train" if number % 2 else "test") / f"class{number % 3}" / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        words = (chance.randrange(300) + 200 * (number % 3) for _ in range(40))
        path.write_text(" ".join(f"w{word}" for word in words))
    (root / "train/class0/broken.pdf").write_bytes(b"%PDF-")
    return root


@pytest.fixture
def both(run, dask):
    """The results of a command on this machine and on the cluster, which must have had work to do."""

    def run_both(*arguments, **options):
        before = dask.tasks_done()
        results = [run(*arguments, *more, **options) for more in ([], ["--scheduler", dask.address])]
        assert dask.tasks_done() > before + 1
        assert results[1].stderr.replace(f"{dask.address}: 2 workers, 2 threads\n", "") == results[0].stderr
        return [[json.loads(line) for line in result.stdout.splitlines()] for result in results]

    return run_both


def test_training_and_prediction_give_the_same_from_relative_paths(run, both, folders):
    run("topics", "train", "train", "-o", "local", cwd=folders)
    both("topics", "train", "train", "-o", "model", cwd=folders)
    local, remote = both("topics", "predict", "model", "test", "--json", cwd=folders)
    assert remote == local
    expected = run("topics", "predict", "local", "test", "--json", cwd=folders).stdout.splitlines()
    assert remote == [pytest.approx(json.loads(line), abs=1e-5) for line in expected]


def test_comparisons_are_the_same(both, corpora):
    for arguments in (
        ("topics", "compare", corpora / "topics/train"),
        ("nodes", "compare", corpora / "graph/edges.txt", corpora / "graph/train.txt"),
    ):
        local, remote = ([row | {"seconds": 0} for row in rows] for rows in both(*arguments, "--json"))
        assert remote == local


@pytest.mark.parametrize("algorithm", ["auto", "naive-bayes"])
def test_spam_verdicts_are_the_same(run, both, corpora, tmp_path, algorithm):
    mail = corpora / "mail"
    run(
        "spam",
        "learn",
        "--ham",
        mail / "train/ham.mbox",
        "--spam",
        mail / "train/spam.mbox",
        "--db",
        tmp_path,
    )
    local, remote = both("spam", "check", mail / "new", "--db", tmp_path, "--algorithm", algorithm, "--json")
    assert remote == local != []


@pytest.mark.parametrize(
    ("features", "algorithm", "moment", "leeway"),
    [
        ("hashed", "naive-bayes", "Counting words", 0),
        ("hashed", "svm", "Fitting", 0.002),
        ("words", "auto", "Cross-validating", 0),
    ],
)
def test_a_worker_killed_midway_changes_nothing(
    dask, folders, monkeypatch, features, algorithm, moment, leeway
):
    monkeypatch.setattr(texts, "_MOST_PARTS_A_BUNDLE", 1)
    monkeypatch.setattr(block_descent, "_ENTRIES_A_BLOCK", 4000)

    @contextmanager
    def killing(description, total):
        yield lambda done: description == moment and len(dask.workers) == 2 and dask.kill_a_worker()

    def evaluation():
        train, test = collect_labelled(folders / "train"), collect_labelled(folders / "test")
        model = TopicModel.train(train.texts, train.labels, features=features, algorithm=algorithm)
        return model.evaluate(test.texts, test.labels)

    local = evaluation()
    with cluster(dask.address), progress.display.set(killing):
        remote = evaluation()
    assert len(dask.workers) == 1
    assert remote.accuracy == pytest.approx(local.accuracy, abs=leeway)
    assert remote.outcomes.chances == pytest.approx(local.outcomes.chances, abs=0.05 if leeway else 1e-5)


def test_an_unreachable_scheduler_is_one_line(run, corpora, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        result = run(
            "topics",
            "train",
            corpora / "topics/train",
            "-o",
            tmp_path / "m",
            "--scheduler",
            address,
            status=1,
        )
    assert result.stderr == f"textgraph: {address}: no Dask scheduler answers there; check the address\n"


def test_a_missing_extra_is_one_line(corpora):
    script = "import sys; sys.modules['distributed'] = None; from textgraph.cli.main import main; main()"
    command = [
        sys.executable,
        "-c",
        script,
        "topics",
        "compare",
        corpora / "topics/train",
        "--scheduler",
        "127.0.0.1:1",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert '".[cluster]"' in result.stderr

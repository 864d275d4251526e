"""Each filter judges a message and is then taught it. Figures: (1-ROCA)%, ham called spam, spam missed."""

import hashlib
import json
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor

from benchmarks.measuring import DATA, run, textgraph
from sklearn.metrics import roc_auc_score

from textgraph import SpamFilter
from textgraph.jobs.spam.database import Database
from textgraph.readers.mail import read_index

MAIL = DATA / "mail"
STREAMS = "spamassassin/index-date", "spamassassin/index-shuffled", "enron1/index", "enron5/index"


class Bogofilter:
    def __init__(self, scratch):
        self.command = "bogofilter", "-C", "-d", tempfile.mkdtemp(dir=scratch)

    def judge(self, path, update):
        # Before anything is learned it has no word list, and exits 3.
        words = run(*self.command, "-uTT" if update else "-TT", "-I", path, statuses=range(4))
        score = float(words or 0.52)
        return "spam" if score >= 0.99 else "ham" if score <= 0.45 else "unsure", score

    def teach(self, path, spam, undo):
        run(*self.command, ("-Ns" if undo else "-s") if spam else ("-Sn" if undo else "-n"), "-I", path)


class Textgraph:
    def __init__(self, scratch):
        self.filter = SpamFilter(Database(None))

    def judge(self, path, update):
        verdict = self.filter.check(path.read_bytes(), learn=update)
        return verdict.label, verdict.score

    def teach(self, path, spam, undo):
        self.filter.learn(**{"spam" if spam else "ham": [path.read_bytes()]})


def play(filter_, entries, wrong=0.0, update=False):
    """A share of the labels is `wrong`. Under `update`, the user settles the unsure and half the errors."""
    verdicts, chance = [], random.Random(0)
    for spam, path in entries:
        label, score = filter_.judge(path, update)
        verdicts.append((label, score))
        draw = chance.random()
        if not update or label == "unsure":
            filter_.teach(path, spam != (draw < wrong), undo=False)
        elif (label == "spam") != spam and draw < 0.5:
            filter_.teach(path, spam, undo=True)
    return verdicts


def figures(entries, verdicts):
    pairs = [(spam, label == "spam") for (spam, _), (label, _) in zip(entries, verdicts, strict=True)]
    area = roc_auc_score([spam for spam, _ in entries], [score for _, score in verdicts])
    return 100 * (1 - area), pairs.count((False, True)), pairs.count((True, False))


def row(work, entries, ours, theirs):
    ours, theirs = figures(entries, ours), figures(entries, theirs)
    return (
        work,
        "{:.4f}, {}, {}".format(*ours),
        "bogofilter: {:.4f}, {}, {}".format(*theirs),
        f"{ours[0] / theirs[0]:.2f} of its (1-ROCA)%",
    )


def evaluate(index, scores, *options):
    textgraph("spam", "evaluate", index, "--scores", scores, *options)
    return [
        (verdict["label"], verdict["score"]) for verdict in map(json.loads, scores.read_text().splitlines())
    ]


def was_tuned_on(path):
    return hashlib.md5("/".join(path.parts[-2:]).encode()).digest()[0] % 2 == 0


def rows(scratch):
    streams = {name: read_index(MAIL / name) for name in STREAMS}
    trials = {f"`{name}`": (entries, {}) for name, entries in streams.items()}
    for name, entries in streams.items():
        trials[f"`{name}`, only the half not used in choosing settings"] = (
            [e for e in entries if not was_tuned_on(e[1])],
            {},
        )
    shuffled = streams[STREAMS[1]]
    trials[f"`{STREAMS[1]}`, 3% of the labels wrong"] = shuffled, {"wrong": 0.03}
    trials[f"`{STREAMS[1]}` under `-u`"] = shuffled, {"update": True}
    with ThreadPoolExecutor(2) as pool:
        theirs = {
            work: pool.submit(play, Bogofilter(scratch), entries, **how)
            for work, (entries, how) in trials.items()
        }
        for work, (entries, how) in trials.items():
            whole = work.strip("`") in streams
            ours = (
                evaluate(MAIL / work.strip("`"), scratch / "scores")
                if whole
                else play(Textgraph(scratch), entries, **how)
            )
            yield row(work, entries, ours, theirs[work].result())
    for algorithm in "naive-bayes", "logistic", "svm":
        ours = evaluate(MAIL / STREAMS[1], scratch / "scores", "--algorithm", algorithm)
        yield row(
            f"`{STREAMS[1]}`, `--algorithm {algorithm}`", shuffled, ours, theirs[f"`{STREAMS[1]}`"].result()
        )

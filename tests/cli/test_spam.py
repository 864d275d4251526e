import csv
import gzip
import json
import mailbox
import shutil
from contextlib import closing

import pytest
from sklearn.metrics import roc_auc_score

from textgraph.jobs.spam.filter import SpamFilter
from textgraph.readers.mail import read_messages


@pytest.fixture(scope="module")
def mail(corpora):
    return corpora / "mail"


@pytest.fixture
def db(mail, tmp_path):
    with SpamFilter(tmp_path / "db") as spam_filter:
        spam_filter.learn(read_messages(mail / "train/ham.mbox"), read_messages(mail / "train/spam.mbox"))
    return tmp_path / "db"


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_learn_counts_by_folder_and_names_the_database(run, mail, tmp_path):
    inbox, archive = mailbox.Maildir(tmp_path / "inbox"), tmp_path / "spam.gz"
    inbox.add((mail / "new/lunch.eml").read_bytes())
    inbox.add_folder("Junk").add((mail / "new/prize.eml").read_bytes())
    archive.write_bytes(gzip.compress((mail / "train/spam.mbox").read_bytes()))
    learn = "spam", "learn", "--db", tmp_path / "db"

    first = run(*learn, "--ham", tmp_path / "inbox", "--ham", tmp_path / "inbox/.Junk", "--spam", archive)
    assert first.stdout.replace(f"{tmp_path}/", "").split() == [
        "folder,label,new,known,corrected,conflicting",
        *("inbox,ham,1,0,0,0", "inbox/.Junk,ham,1,0,0,0", "spam.gz,spam,20,0,0,0"),
    ]
    assert f"wrote {tmp_path}/db: it holds 2 ham and 20 spam" in first.stderr
    assert "8 more ham" in first.stderr

    second = run(*learn, "--spam", tmp_path / "inbox/.Junk", "--spam", archive, "--json")
    assert [(row["known"], row["corrected"]) for row in records(second)] == [(0, 1), (20, 0)]


def test_learn_reports_a_message_given_as_both(run, db, mail):
    path = mail / "new/lunch.eml"
    assert f"{path}: given as both" in run("spam", "learn", "--db", db, "--ham", path, "--spam", path).stderr


@pytest.mark.parametrize("content", [b"", b"%PDF-1.7\n"])
def test_learn_refuses_a_file_that_is_not_mail(run, db, tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    assert (
        "no mail to learn" in run("spam", "learn", "--db", db, "--spam", tmp_path / "file", status=1).stderr
    )


def test_a_missing_path_learns_nothing_from_the_others(run, db, mail):
    result = run("spam", "learn", "--db", db, "--ham", mail / "new", "--spam", mail / "typo", status=1)
    assert result.stderr == f"textgraph: {mail}/typo: No such file or directory\n"
    (status,) = records(run("spam", "status", "--db", db, "--json"))
    assert (status["ham"], status["spam"], status["missing"]) == (20, 20, None)


@pytest.mark.parametrize("call", ["learn", "forget", "serve", "check --spam-cutoff 2"])
def test_a_wrong_call_exits_2(run, call):
    run("spam", *call.split(), status=2)


def test_worker_processes_change_no_verdict(run, mail, tmp_path):
    for side in "ham", "spam":
        with closing(mailbox.mbox(tmp_path / side)) as box:
            for number, message in enumerate(list(read_messages(mail / f"train/{side}.mbox")) * 35):
                box.add(message.data + b"%d\n" % number)
    outputs = []
    for threads in 1, 2:
        options = "--db", tmp_path / str(threads), "--threads", threads
        run("spam", "learn", "--ham", tmp_path / "ham", "--spam", tmp_path / "spam", *options)
        outputs.append(run("spam", "check", tmp_path / "ham", *options).stdout)
    assert outputs[0] == outputs[1]
    assert [row["label"] for row in csv.DictReader(outputs[0].splitlines())] == ["ham"] * 700


@pytest.mark.parametrize("algorithm", ["auto", "naive-bayes", "logistic", "svm"])
def test_every_algorithm_puts_the_sample_spam_above_the_ham(run, db, mail, algorithm):
    verdicts = records(run("spam", "check", mail / "new", "--db", db, "--algorithm", algorithm, "--json"))
    assert [list(verdict) for verdict in verdicts] == [["id", "label", "score"]] * 6
    assert {verdict["id"] for verdict in verdicts if verdict["score"] > 0.5} == {
        f"{mail}/new/{name}.eml" for name in ("bitcoin", "pharmacy", "prize")
    }


@pytest.mark.parametrize("call", ["check", "check --algorithm svm", "explain -"])
def test_with_nothing_learned_the_verdict_is_unsure_and_the_reason_is_given(run, tmp_path, call):
    result = run("spam", *call.split(), "--db", tmp_path, input="Subject: x\n\nhello\n")
    assert "unsure" in result.stdout + result.stderr
    assert "10 more ham and 10 more spam" in result.stderr


def test_explain_shows_readable_words_of_one_message(run, db, mail):
    result = run("spam", "explain", mail / "new/prize.eml", "--db", db, "--top", 5, "--json")
    assert "prize.eml: spam" in result.stderr
    text = (mail / "new/prize.eml").read_text().lower()
    assert [clue["text"].lower() in text for clue in records(result)] == [True] * 5
    assert "exactly one" in run("spam", "explain", mail / "new", "--db", db, status=1).stderr


def test_a_backup_keeps_what_is_then_forgotten(run, db, mail, tmp_path):
    run("spam", "backup", tmp_path / "copy", "--db", db)
    assert "forgot 20 messages" in run("spam", "forget", mail / "train/ham.mbox", "--db", db).stderr
    assert "forgot 20 messages" in run("spam", "forget", "--older-than", 0, "--db", db).stderr
    run("spam", "rebuild", "--db", tmp_path / "copy")
    statuses = [records(run("spam", "status", "--db", one, "--json"))[0] for one in (db, tmp_path / "copy")]
    assert [status["ham"] + status["spam"] for status in statuses] == [0, 40]


@pytest.mark.parametrize("call", ["forget --older-than 1", "backup copy", "rebuild"])
def test_upkeep_of_a_database_that_is_not_there_is_an_error(run, tmp_path, call):
    assert "no spam database" in run("spam", *call.split(), "--db", "typo", cwd=tmp_path, status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("algorithm", ["auto", "naive-bayes"])
def test_evaluate_starts_from_nothing_and_summarises_its_scores(run, db, mail, tmp_path, algorithm):
    lines = []
    for side in "ham", "spam":
        for message in read_messages(mail / f"train/{side}.mbox"):
            (tmp_path / f"{side}{message.number}").write_bytes(message.data)
            lines.append((message.number, f"{side} {side}{message.number}\n"))
    (tmp_path / "index").write_text("".join(line for _, line in sorted(lines)))
    options = "--db", db, "--algorithm", algorithm, "--scores", tmp_path / "scores", "--json"
    (summary,) = records(run("spam", "evaluate", tmp_path / "index", *options))

    verdicts = [json.loads(line) for line in (tmp_path / "scores").read_text().splitlines()]
    assert verdicts[0] == {"id": f"{tmp_path}/ham1", "label": "unsure", "score": 0.5}
    area = roc_auc_score([0, 1] * 20, [verdict["score"] for verdict in verdicts])
    assert area > 0.9
    assert summary["one_minus_roca_percent"] == pytest.approx(100 * (1 - area))
    assert summary["spam_not_called_spam"] == sum(verdict["label"] != "spam" for verdict in verdicts[1::2])


@pytest.mark.parametrize("target", ["index", "new/lunch.eml"])
def test_scores_never_replace_an_input(run, mail, tmp_path, target):
    copy = shutil.copytree(mail, tmp_path / "mail")
    run("spam", "evaluate", copy / "index", "--scores", copy / target, "--force", status=1)
    assert (copy / target).read_bytes() == (mail / target).read_bytes()

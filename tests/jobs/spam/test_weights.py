import random

import numpy as np
import pytest

from textgraph.jobs.spam import learner
from textgraph.jobs.spam.filter import SpamFilter


def fresh(spam_filter):
    with SpamFilter(spam_filter.database.folder) as other:
        return other.judge().learner


def same(first, second):
    return np.array_equal(first.table.view(np.uint64), second.table.view(np.uint64)) and np.array_equal(
        first.totals, second.totals
    )


@pytest.mark.parametrize("quick_rebuild", [0, 2000])
def test_a_long_lived_process_holds_what_a_new_one_reads(trained, invented, quick_rebuild, monkeypatch):
    monkeypatch.setattr("textgraph.jobs.spam.weights._QUICK_REBUILD", quick_rebuild)
    rng, pool = random.Random(0), invented(80)
    with SpamFilter(trained.database.folder) as other:
        for _ in range(50):
            actor, some = rng.choice([trained, other]), rng.sample(pool, rng.choice([1, 1, 1, 2, 20]))
            rng.choice([actor.learn, actor.forget, lambda mail, actor=actor: actor.learn(spam=mail)])(some)
            assert same(trained.judge().learner, fresh(trained))
    updated = fresh(trained)
    trained.rebuild()
    for side in "ham", "spam":
        assert np.array_equal(updated.table[side], fresh(trained).table[side])


def test_weights_of_another_version_are_derived_again(trained, ham, monkeypatch):
    expected = fresh(trained)
    with trained.database.transaction(write=True):
        trained.database.store_weights(learner.Learner(), b"old")
    monkeypatch.setattr(learner, "VERSION", learner.VERSION + 1)
    assert same(fresh(trained), expected)
    trained.learn(ham)
    with trained.database.transaction():
        assert same(trained.database.load_weights(), expected)


def test_the_order_of_an_archive_does_not_matter(trained, ham, spam, tmp_path):
    with SpamFilter(tmp_path / "other") as other:
        other.learn(spam=spam[::-1])
        other.learn(ham=ham[::-1])
        assert same(fresh(other), fresh(trained))

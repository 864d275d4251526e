import itertools
import threading

import pytest

from textgraph.core.threads import gather, stream, thread_count


def test_results_come_in_order_when_a_later_task_ends_first():
    second_is_done = threading.Event()

    def task(number):
        if number == 0:
            return second_is_done.wait(30)
        return second_is_done.set()

    assert gather(task, range(2), 2) == [True, None]


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = itertools.count()
    assert list(itertools.islice(stream(str, numbers, 2), 3)) == ["0", "1", "2"]
    assert next(numbers) < 10


def test_a_tasks_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        gather(lambda number: 1 / number, [2, 1, 0], 2)


def test_the_argument_outranks_the_environment(monkeypatch):
    monkeypatch.setenv("TEXTGRAPH_THREADS", "37")
    assert (thread_count(None), thread_count(3)) == (37, 3)

import subprocess
import sys

# In a process of their own, since forking is safe only where no other thread runs.
SCRIPT = """
import os
from textgraph.core.processes import stream_in_processes

results = list(stream_in_processes(lambda item: (item, os.getpid()), range(50), 2))
assert [item for item, _ in results] == list(range(50))
assert os.getpid() not in {process for _, process in results}
assert list(stream_in_processes(lambda item: os.getpid(), range(2), 2)) == [os.getpid()] * 2
list(stream_in_processes(lambda item: 1 / (item - 30), range(50), 2))
"""


def test_workers_keep_the_order_start_only_for_enough_work_and_pass_errors_back():
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60, check=False
    )
    assert result.stderr.endswith("ZeroDivisionError: division by zero\n")

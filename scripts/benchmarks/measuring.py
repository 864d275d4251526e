"""Running and timing programs."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

DATA = Path(os.environ["TEXTGRAPH_DATA"]).resolve()
TEXTGRAPH = Path(sys.executable).with_name("textgraph")


def run(*command, statuses=(0,), **options) -> str:
    result = subprocess.run(list(map(str, command)), capture_output=True, check=False, **options)
    if result.returncode not in statuses:
        sys.exit(f"{command} failed:\n{result.stderr.decode(errors='replace')}")
    return result.stdout.decode(errors="replace")


def textgraph(*arguments, **options) -> str:
    return run(TEXTGRAPH, *arguments, **options)


def result_of(*arguments) -> dict:
    return json.loads(textgraph(*arguments, "--json"))


def peer_program(script: str) -> list:
    return [os.environ["PEER_PYTHON"], Path(__file__).parent / "peers" / f"{script}.py"]


def peer(script: str, *arguments) -> str:
    return run(*peer_program(script), *arguments)


def seconds(task) -> float:
    start = time.perf_counter()
    task()
    return time.perf_counter() - start


def race(*tasks, rounds: int = 5, warm_up: bool = True) -> list[float]:
    """Each task's median time. They take turns, so that a slow spell of the machine hits them all."""
    times = [[seconds(task) for task in tasks] for _ in range(warm_up + rounds)]
    return [statistics.median(own) for own in zip(*times[warm_up:], strict=True)]


def speed(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}x faster" if ours <= theirs else f"{ours / theirs:.2f}x the time"


def weighed(*command, **options) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in MiB."""
    # Through a small process, because a child's peak starts from its parent's.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    )
    taken, memory = run(sys.executable, "-S", "-c", launcher, *command, **options).split()
    return float(taken), float(memory)


def cost(taken: float, memory: float) -> str:
    return f"{taken:.1f} s, {memory:,.0f} MiB"

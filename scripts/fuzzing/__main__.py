"""Every input must give a result or a TextgraphError. The first input of each other outcome is kept.

A target is a module with a class `Target`, which makes an input from random numbers and runs one.
"""

import argparse
import faulthandler
import importlib
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from random import Random

from textgraph.core.errors import TextgraphError
from textgraph.core.kernels import Kernel

_SECONDS, _MEMORY = 60, 6 << 30


class HangError(BaseException):
    """Not an `Exception`, which the product may catch."""


def _interrupt(*_: object) -> None:
    raise HangError(f"no answer in {_SECONDS} s of processor time")


def _outcome(target, data: bytes) -> str | BaseException:
    signal.setitimer(signal.ITIMER_VIRTUAL, _SECONDS)
    try:
        return target.run(data) or "a result"
    except TextgraphError:
        return "a clear error"
    except (Exception, HangError) as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _describe(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f"{os.sep}textgraph{os.sep}" in f.filename and "kernels" not in f.filename]
    frame = (own or frames)[-1]
    return f"FAULT: {type(error).__name__} at {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__.splitlines()[0])
    parser.add_argument("target", choices=["edges", "spamd", "models", "stamping"])
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one kept input, with its traceback")
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{options.target}-"))
    print(f"Inputs are kept in {folder}; after a crash, the last one is `current`.", flush=True)
    target = importlib.import_module(options.target).Target(folder)
    # Kernels check no bounds unless told to, and their usual cache would not notice being told.
    os.environ |= {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(Path(sys.prefix, "checked-kernels"))}
    # So that the samples have them compiled before the clock starts.
    Kernel.steps_interpreted = sys.maxsize
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    signal.signal(signal.SIGVTALRM, _interrupt)
    warnings.simplefilter("error")
    warnings.simplefilter("ignore", ResourceWarning)
    if options.replay:
        print(target.run(options.replay.read_bytes()) or "a result")
        return 0
    for sample in target.samples:
        target.run(sample)
    random, tally, end = Random(options.seed), Counter[str](), time.monotonic() + 60 * options.minutes
    while time.monotonic() < end:
        (folder / "current").write_bytes(data := target.make(random))
        if isinstance(outcome := _outcome(target, data), BaseException):
            error, outcome = outcome, _describe(outcome)
            if outcome not in tally:
                kept = (folder / "current").rename(folder / f"input-{tally.total()}")
                print(f"{outcome}: {ascii(str(error))[:150]} ({kept.name})", flush=True)
        tally[outcome] += 1
    for outcome, count in tally.most_common():
        print(f"{count:9,}  {outcome}")
    return any(outcome.startswith("FAULT") for outcome in tally)


sys.exit(main())

import os
import subprocess
import sys

import pytest

SCRIPT = """
from textgraph.core.kernels import Kernel

@Kernel
def double(number):
    return 2 * number

print(double(21), "cached" if double._compiled.stats.cache_hits else "compiled")
"""


@pytest.fixture
def start(tmp_path):
    """Runs a kernel in a new process, for which every place that numba may cache in is below `tmp_path`."""
    (tmp_path / "script.py").write_text(SCRIPT)
    folders = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(tmp_path / "cache"))
    command = [sys.executable, "-W", "error", tmp_path / "script.py"]
    return lambda: subprocess.check_output(command, env=os.environ | folders, text=True).strip()


def test_a_cut_off_cache_file_costs_one_compilation(start, tmp_path):
    assert start() == "42 compiled"
    for pattern in ("*.nbi", "*.nbc"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:100])
        assert [start(), start()] == ["42 compiled", "42 cached"]


def test_kernels_run_with_nowhere_to_keep_a_cache(start, tmp_path):
    # A file in a folder's place stops even root, which permissions do not.
    for name in ("cache", "__pycache__"):
        (tmp_path / name).touch()
    assert start() == "42 compiled"
    assert not list(tmp_path.rglob("*.nbi"))


def test_one_short_text_does_not_start_numba():
    script = (
        "import sys, textgraph; textgraph.BagOfWords().fit(['a short text']); print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"

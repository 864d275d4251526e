import os
import subprocess
import sys
from pathlib import Path

import pytest

from textgraph.core.kernels.lanes import LANES, aligned_rows

TESTS = Path(__file__).parents[2]


@pytest.mark.parametrize(("width", "lanes"), [(1, 1), (LANES, 1), (LANES + 1, 2)])
def test_rows_start_on_a_cache_line_and_fill_whole_lanes(width, lanes):
    rows = aligned_rows(3, width)
    assert (rows.shape, rows.ctypes.data % 64) == ((3, lanes * LANES), 0)


def test_kernels_are_right_on_a_processor_with_eight_lanes(tmp_path):
    script = """
import sys, pytest
from textgraph.core.kernels.lanes import LANES
assert LANES == 8
sys.exit(pytest.main(sys.argv[1:]))
"""
    tests = [
        TESTS / "embeddings/test_kernel.py",
        TESTS / "embeddings/test_merging.py",
        TESTS / "supervised/test_logistic.py::test_probabilities_are_scikit_learns[wide-17-float32]",
    ]
    result = subprocess.run(
        [sys.executable, "-c", script, "-q", "-p", "no:cacheprovider", *tests],
        env=os.environ
        | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr

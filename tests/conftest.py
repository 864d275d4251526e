import os
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from hypothesis import settings
from sklearn.utils.estimator_checks import check_estimator

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    return Path(__file__).parent.parent / "corpora"


@pytest.fixture(scope="session")
def data():
    """The public data sets that corpora/README.md describes."""
    if not (folder := os.environ.get("TEXTGRAPH_DATA")):
        pytest.skip("TEXTGRAPH_DATA does not name the folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def program():
    """Finds a program: textgraph's own beside this Python, any other on PATH."""

    def find(name):
        if not (path := shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return path

    return find


@pytest.fixture(scope="session")
def run(program):
    """Runs the real `textgraph` command, and checks its exit status unless `status` is None."""

    def run_textgraph(*arguments, status=0, text=True, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        command = [program("textgraph"), *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=text, timeout=300, check=False, **options)
        assert status in (None, result.returncode), result.stderr
        return result

    return run_textgraph


@pytest.fixture(scope="session")
def conforms():
    """Requires scikit-learn's checks to pass, except those in `expected`, which maps each to its reason."""
    always = {
        "check_estimators_unfitted": "it wants scikit-learn's own NotFittedError",
        "check_supervised_y_2d": "it wants scikit-learn's own warning for a column of labels",
    }

    def check(estimator, expected=()):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Estimator .* does not inherit from")
            results = check_estimator(estimator, on_skip=None, on_fail=None)
        failures = {own["check_name"]: own["exception"] for own in results if own["status"] == "failed"}
        assert failures.keys() - always.keys() == set(expected), failures

    return check


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_spam_database(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TEXTGRAPH_DB", str(tmp_path_factory.mktemp("default") / "db"))
        patch.delenv("BOGOFILTER_DIR", raising=False)
        yield

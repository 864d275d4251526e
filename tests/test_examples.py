import runpy
import sys
from pathlib import Path

import pytest


@pytest.fixture
def example(monkeypatch, capsys):
    """Runs an example, and gives the percentages that it printed."""

    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(Path(__file__).parent.parent / "examples" / name), run_name="__main__")
        lines = (line.split(": ") for line in capsys.readouterr().out.splitlines())
        return {what: float(share.removesuffix("%")) for what, share in lines}

    return run_example


def test_isolating_and_deslanting_each_help_to_read_digits(example, data):
    scores = example("digits.py", data / "tables/digits.csv")
    assert scores["raw pixels"] < 60 < 90 < scores["isolated and rescaled"] < scores["de-slanted too"] - 3
    assert scores["de-slanted too"] > 95


def test_visual_words_recognise_what_pixels_cannot(example):
    scores = example("visual_words.py")
    assert scores["raw pixels"] < 60 < 90 < scores["visual words"]


def test_spoken_digits_are_recognised_at_any_delay_and_volume(example, data):
    scores = example("spoken_digits.py", data / "tables/spoken-digits")
    assert scores["later and softer"] == scores["known speakers"] > 94
    assert scores["a new speaker"] > 65

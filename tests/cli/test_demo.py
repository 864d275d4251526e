import subprocess
import sys
import zipfile


def test_the_demo_runs_from_a_wheel_outside_the_checkout(corpora, tmp_path):
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, corpora.parent]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")

    def python(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], cwd=site, capture_output=True, text=True, check=False
        )

    assert python("-c", "import textgraph; print(textgraph.__file__)").stdout.startswith(str(site))
    result = python("-m", "textgraph", "demo")
    assert result.returncode == 0, result.stderr
    for prediction in "prize.eml,spam,", ".txt,astronomy,", "\nada,biology,":
        assert prediction in result.stdout

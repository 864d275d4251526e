"""Creates and fills the virtual environments that the scripts run in. Standard library only."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def install(folder: Path, python: str, requirements: list[str]) -> Path:
    """Return the environment's folder of programs, installing only when the requirements have changed."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    wanted = repr(requirements).encode() + (ROOT / "pyproject.toml").read_bytes()
    stamp = folder / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if not stamp.exists():
        print(f"Installing into {folder} ...", file=sys.stderr)
        pip = [str(programs / "python"), "-m", "pip", "install", "--quiet", *requirements]
        for command in [python, "-m", "venv", str(folder)], pip:
            if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
                sys.exit(f"{folder}: set-up failed; the cause is above")
        stamp.touch()
    return programs


def project(extras: str = "") -> Path:
    """Install the checkout into .venv."""
    version = (ROOT / ".python-version").read_text().strip()
    new_enough = sys.version_info[:2] >= tuple(map(int, version.split(".")))
    python = sys.executable if new_enough else shutil.which(f"python{version}")
    if python is None:
        sys.exit(f"textgraph needs Python {version} or later; install it, or put python{version} on PATH")
    return install(ROOT / ".venv", python, ["--editable", f"{ROOT}{extras}"])


def run(program: Path, *arguments: str) -> None:
    """Become the program, so that signals and the exit status are its own."""
    os.execv(program, [str(program), *arguments])

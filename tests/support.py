"""What tests in several folders share."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
FOGLINE = [sys.executable, str(ROOT / "main.py")]


def run_fogline(*arguments, timeout=600, **options):
    """Runs the real program in a process of its own."""
    command = [*FOGLINE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)

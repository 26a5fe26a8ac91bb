"""The kernel cache follows every source that a kernel depends on."""

import os
import shutil
import subprocess
import sys

from tests.support import ROOT

PROBE = """
from fogline.base.kernel import kernel
from fogline.base.depth import DEPTH
@kernel
def probe():
    return DEPTH
"""


def test_a_constant_in_another_file_is_not_stale_and_no_cache_is_no_fault(tmp_path):
    shutil.copytree(ROOT / "base", tmp_path / "base")
    (tmp_path / "fogline").mkdir()  # with no links, as on Windows
    shutil.copy(ROOT / "fogline" / "__init__.py", tmp_path / "fogline")
    (tmp_path / "base" / "probe.py").write_text(PROBE)

    def probe(depth, cache):
        (tmp_path / "base" / "depth.py").write_text(f"DEPTH = {depth}\n")
        command = [
            sys.executable,
            "-B",
            "-c",
            "from fogline.base.probe import probe; print(probe())",
        ]
        environment = os.environ | {"FOGLINE_CACHE": str(cache)}
        return int(subprocess.check_output(command, cwd=tmp_path, env=environment))

    assert probe(1, tmp_path / "cache") == 1
    assert list((tmp_path / "cache").rglob("*.nbc"))
    assert probe(2, tmp_path / "cache") == 2
    assert probe(3, tmp_path / "base" / "probe.py" / "not a folder") == 3

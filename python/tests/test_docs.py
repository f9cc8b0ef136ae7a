import re
import subprocess
import sys

import pytest
from conftest import ROOT

SNIPPETS = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("snippet", SNIPPETS, ids=range(len(SNIPPETS)))
def test_each_snippet_in_the_manual_runs(snippet, cell):
    (cell.parent / "test_snippet.py").write_text(snippet)
    runner = ["-m", "pytest"] if "def test_" in snippet else []
    ran = subprocess.run(
        [sys.executable, *runner, "test_snippet.py"], cwd=cell.parent, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr

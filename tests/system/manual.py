"""Running a manual's examples against a real server, as its reader would."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fixtures.processes import ROOT
from tests.fixtures.waiting import patience

END = "--- end of example ---"
COMMAND_IN_A_CLONE = 'bcct() { python manage.py "$@"; }\n'


def run_examples(page, installation, server):
    """Run the `sh` blocks in one shell, then the `python` blocks as one script in that shell.

    A `text` block is all that the example above it prints, and a `json` block is part of it.
    Returns how many answers were compared.
    """
    text = (ROOT / "docs" / page).read_text().replace("http://127.0.0.1:8000", server.url)
    examples = {"sh": [], "python": []}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language in examples:
            examples[language].append(example := {"code": code})
        else:
            example[language] = code
    script = installation.folder / "examples.py"
    script.write_text("".join(f"{each['code']}print({END!r})\n" for each in examples["python"]))
    shell = "".join(f"{each['code']}echo '{END}'\n" for each in examples["sh"])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["bash", "-euc", f'{COMMAND_IN_A_CLONE}{shell}python "$0"', script],
        env=os.environ | installation.environment | {"PATH": path, "no_proxy": "127.0.0.1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=patience(180),
    )
    assert result.returncode == 0, result.stdout + result.stderr

    in_order = examples["sh"] + examples["python"]
    for example, printed in zip(in_order, result.stdout.split(f"{END}\n")[:-1], strict=True):
        if "text" in example:
            assert printed == example["text"]
        if "json" in example:
            _assert_within(json.loads(example["json"]), json.loads(printed))
    return sum(len(example) - 1 for example in in_order)


def _assert_within(shown, actual):
    if isinstance(shown, dict):
        for name, value in shown.items():
            _assert_within(value, actual[name])
    else:
        assert actual == (pytest.approx(shown) if isinstance(shown, float) else shown)

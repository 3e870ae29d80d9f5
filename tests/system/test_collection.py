"""The suite's own rules for slow and skipped tests, tried on a copy of its fixtures."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.fixtures.processes import ROOT


@pytest.fixture
def suite(tmp_path):
    shutil.copytree(ROOT / "tests/fixtures", tmp_path / "tests/fixtures")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    for name in ("__init__.py", "conftest.py", "factories.py", "settings.py"):
        shutil.copy(ROOT / "tests" / name, tmp_path / "tests")
    (tmp_path / "bcct_app").symlink_to(ROOT / "bcct_app")
    for library in ("ensemble", "ordinal"):
        (tmp_path / library).symlink_to(ROOT / library)
    return tmp_path


def add_test(suite, path, fixture):
    file = suite / "tests" / path
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"def test_with_{fixture}({fixture}): pass\n")


def test_a_process_or_browser_fixture_is_refused_among_the_quick_tests(suite):
    add_test(suite, "patients/test_a.py", "installation")
    add_test(suite, "patients/test_b.py", "page")
    add_test(suite, "patients/test_quick.py", "clinician")
    add_test(suite, "system/test_c.py", "page")
    add_test(suite, "system/test_d.py", "tmp_path")
    add_test(suite, "releases/test_e.py", "installation")

    command = [sys.executable, "-m", "pytest", "--collect-only", "--quiet", "-m", "slow"]
    result = subprocess.run(command, cwd=suite, capture_output=True, text=True)

    assert result.returncode == pytest.ExitCode.INTERRUPTED
    for name in ("test_with_installation", "test_with_page"):
        assert f"{name} starts a process or a browser. Move it to tests/system/." in result.stdout
    assert "3/4 tests collected (1 deselected), 2 errors" in result.stdout


@pytest.mark.parametrize(
    ("options", "summary"),
    [([], "2 errors"), (["--may-lack-reference-data"], "1 skipped, 1 error")],
)
def test_ci_may_be_excused_the_reference_data_and_nothing_else(suite, options, summary):
    add_test(suite, "system/test_a.py", "reference_dir")
    add_test(suite, "system/test_b.py", "postgresql_url")
    lacking = {"BCCT_REFERENCE_DIR": "nowhere", "BCCT_TEST_POSTGRESQL_URL": ""}

    command = [sys.executable, "-m", "pytest", "--quiet", "--no-skips", *options]
    result = subprocess.run(
        command, cwd=suite, env=os.environ | lacking, capture_output=True, text=True
    )

    assert result.stdout.splitlines()[-1].startswith(summary)
    assert "ERROR tests/system/test_b.py" in result.stdout

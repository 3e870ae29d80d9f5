import subprocess
import sys
import tomllib
import zoneinfo

import pytest
from django.core.exceptions import ImproperlyConfigured
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bcct_app import cli, installation
from tests.fixtures.processes import ROOT


def test_the_pins_satisfy_the_projects_requirements():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        ours = [pin for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert ours, f"{wanted} is not pinned: run scripts/lock"
        if wanted.marker:  # It speaks of some platforms only.
            ours = [pin for pin in ours if wanted.marker.evaluate() and pin.marker.evaluate()]
        assert all(str(pin.specifier).removeprefix("==") in wanted.specifier for pin in ours)


@pytest.mark.parametrize(
    "entry",
    [
        "runpy.run_path('manage.py', run_name='__main__')",
        "runpy.run_module('bcct_app', run_name='__main__')",
        "from bcct_app.cli import main; main()",
    ],
)
def test_on_windows_a_command_says_what_is_supported(entry):
    # Django's imports come first, since the standard library's would look for Windows' own.
    code = f"import runpy, django.core.management, django.db; sys.platform = 'win32'; {entry}"
    result = without_unix_modules(code, "serve")
    assert (result.returncode, result.stderr) == (1, f"{cli.NOT_ON_WINDOWS}\n")


def test_the_libraries_need_nothing_that_windows_lacks():
    code = "import ensemble, ordinal; from bcct_app.clinical import agreement, asymmetry"
    assert without_unix_modules(code).stderr == ""


def without_unix_modules(code, *arguments):
    hide = "import sys; sys.modules.update(fcntl=None, resource=None, termios=None)"
    command = [sys.executable, "-c", f"{hide}; {code}", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def system_zones(monkeypatch, tmp_path):
    """A folder, not yet made, in place of this machine's time-zone files."""
    monkeypatch.setattr(installation, "SYSTEM_ZONES", tmp_path / "zoneinfo")
    zoneinfo.reset_tzpath([])
    zoneinfo.ZoneInfo.clear_cache()
    yield installation.SYSTEM_ZONES
    zoneinfo.reset_tzpath()


def test_an_old_time_zone_name_works_where_the_system_lacks_it(system_zones):
    assert installation.time_zone("US/Eastern") == "US/Eastern"

    (system_zones / "America").mkdir(parents=True)
    with pytest.raises(ImproperlyConfigured, match="files lack US/Eastern"):
        installation.time_zone("US/Eastern")

    (system_zones / "America/New_York").touch()
    assert installation.time_zone("US/Eastern") == "America/New_York"

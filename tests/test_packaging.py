import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.fixtures.processes import ROOT


def test_the_pins_satisfy_the_projects_requirements():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        ours = [pin for pin in pins if pin.name == canonicalize_name(wanted.name)]
        assert ours, f"{wanted} is not pinned: run scripts/lock"
        assert all(str(pin.specifier).removeprefix("==") in wanted.specifier for pin in ours)

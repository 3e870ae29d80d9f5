"""The rules of structure that import-linter cannot see."""

import re
import tomllib

from tests.conftest import ROOT
from tests.structure.source import PACKAGE

TEMPLATES = ROOT / "templates"


def heights():
    """Each package's place in the layers, the lowest first."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    return {
        name.strip().removeprefix("bcct_app."): height
        for height, layer in enumerate(reversed(layers))
        for name in layer.split("|")
    }


def packages_used_by(template):
    text = template.read_text()
    yield from re.findall(r"""{% (?:include|extends) ["'](\w+)/""", text)
    for libraries in re.findall(r"{% load ([\w ]+) %}", text):
        for library in libraries.split():
            yield from (path.parts[-3] for path in PACKAGE.glob(f"*/templatetags/{library}.py"))


def test_a_template_uses_only_those_of_its_own_package_and_the_ones_below():
    height, faults = heights(), []
    for package in height:
        for template in (TEMPLATES / package).rglob("*.html"):
            for used in set(packages_used_by(template)) & height.keys() - {package}:
                if height[used] >= height[package]:
                    faults.append(f"{template.relative_to(TEMPLATES)} uses {used}")
    assert not faults

"""The product's own modules, for the tests that read them."""

import ast
from importlib import import_module

from tests.conftest import ROOT

PACKAGE = ROOT / "bcct_app"


def modules():
    """Each one's path within the package, with its tree. A migration has no actor to ask about."""
    for path in sorted(PACKAGE.rglob("*.py")):
        if "migrations" not in path.parts and path.name != "__main__.py":
            yield path.relative_to(PACKAGE).as_posix(), ast.parse(path.read_text())


def names_in(path):
    """What each of a module's global names stands for."""
    dotted = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    return vars(import_module(f"bcct_app.{dotted}"))


def attributes_used(tree):
    return {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}

"""The manual's data inventory has to keep up with the tables and the data folder."""

import re

from django.db import connection

from tests.conftest import ROOT

PAGE = (ROOT / "docs/data-protection.md").read_text()


def names_under(heading):
    section = PAGE.partition(f"\n### {heading}\n")[2].partition("\n### ")[0]
    return set(re.findall(r"`([\w.-]+)`", section))


def test_the_inventory_names_every_table_and_no_other(db):
    assert names_under("Data inventory") == set(connection.introspection.table_names())


def test_the_inventory_names_all_that_the_code_puts_in_the_data_folder():
    source = "".join(path.read_text() for path in (ROOT / "bcct_app").rglob("*.py"))
    made = set(re.findall(r'DATA_DIR / "([^"]+)"', source))
    assert {"files", "downloads"} < made <= names_under("The data folder")

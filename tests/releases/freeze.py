"""Keep what this release stores, for later ones to open: python -m tests.releases.freeze

A released folder never changes. Every record in it is synthetic.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from bcct_app import __version__
from tests.fixtures.processes import ROOT, Installation

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/database.sql"))


def freeze(installation, folder):
    installation.environment |= {"PYTHONPATH": str(ROOT), "BCCT_TIME_ZONE": "UTC"}
    installation.run("migrate")
    installation.python(f"from tests.releases.history import live; live({str(folder)!r})")
    (folder / "export.csv").write_text(installation.run("export_assessments").stdout)
    (folder / "coded.csv").write_text(installation.run("export_assessments", "--coded").stdout)
    installation.run("backup", folder / "backup.zip")
    shutil.copytree(installation.data_dir / "files", folder / "files")
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database:
        database.execute("DELETE FROM django_session")  # No release promises to keep those.
        (folder / "database.sql").write_text("\n".join(database.iterdump()) + "\n")


def thaw(release, installation):
    """Make `installation` the data folder that this release left behind."""
    shutil.rmtree(installation.data_dir)
    shutil.copytree(release / "files", installation.data_dir / "files")
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text())


if __name__ == "__main__":
    folder = Path(__file__).parent / __version__
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        freeze(Installation(Path(scratch)), folder)

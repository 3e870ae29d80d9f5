"""Keep what this release stores, for later ones to open: python -m tests.releases.freeze

Name a new folder after that to try it out. A released folder never changes. Every record in it is
synthetic, and its keys protect nothing else.
"""

import json
import re
import shutil
import socket
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pyrage

from bcct_app import __version__
from tests.fixtures.processes import ROOT, Installation

RELEASES = sorted(
    (path.parent for path in Path(__file__).parent.glob("*/database.sql")),
    key=lambda folder: [int(number) for number in folder.name.split(".")],
)
# Every other table that a backup takes has to have rows.
LEFT_EMPTY = {
    "account_emailaddress": "It is allauth's, and no address is stored.",
    "account_emailconfirmation": "It is allauth's, and no mail is sent.",
    "auth_group_permissions": "A role gives access by its name alone.",
    "django_admin_log": "The admin panel writes to the audit trail instead.",
    "socialaccount_socialapp": "The provider is named by variables.",
    "socialaccount_socialtoken": "The provider's tokens are never kept.",
    "training_fold": "Its rows last only while several workers share a run.",
}


def freeze(installation, folder):
    installation.environment |= {"PYTHONPATH": str(ROOT), "BCCT_TIME_ZONE": "UTC"}
    installation.run("migrate")
    installation.python(f"from tests.releases.history import live; live({str(folder)!r})")
    (folder / "export.csv").write_text(installation.run("export_assessments").stdout)
    (folder / "coded.csv").write_text(installation.run("export_assessments", "--coded").stdout)
    _back_up(installation, folder)
    shutil.copytree(installation.data_dir / "files", folder / "files")
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database:
        database.execute("DELETE FROM django_session")  # No release promises to keep those.
        (folder / "database.sql").write_text("\n".join(database.iterdump()) + "\n")
    refuse_empty_tables(rows_in(folder / "backup.zip"))
    refuse_traces(folder, [str(ROOT), str(installation.folder), sys.prefix, socket.gethostname()])


def _back_up(installation, folder):
    installation.run("backup", folder / "backup.zip")
    key = pyrage.x25519.Identity.generate()
    (folder / "backup-key.txt").write_text(f"# Only for this synthetic backup.\n{key}\n")
    installation.environment["BCCT_BACKUP_RECIPIENT"] = str(key.to_public())
    installation.run("backup", folder / "backup.zip.age")


def rows_in(backup):
    with ZipFile(backup) as zipped:
        tables = json.loads(zipped.read("manifest.json"))["tables"]
    return {name: table["rows"] for name, table in tables.items()}


def refuse_empty_tables(rows):
    empty = {name for name, count in rows.items() if not count}
    if unexplained := ", ".join(sorted(empty - LEFT_EMPTY.keys())):
        sys.exit(f"No rows in {unexplained}. Add some in history.py, or a reason to LEFT_EMPTY.")


def refuse_traces(folder, traces):
    """No frozen text may tell of the machine that froze it."""
    for name, content in _contents(folder):
        if b"\0" in content:  # A picture or ciphertext holds any short name by chance.
            continue
        for trace in traces:
            if re.search(rb"(?<!\w)%b(?!\w)" % re.escape(trace.encode()), content):
                sys.exit(f"{name} holds {trace}, which belongs to this machine.")


def _contents(folder):
    for path in folder.rglob("*.*"):
        if is_zipfile(path):
            with ZipFile(path) as zipped:
                for entry in zipped.namelist():
                    yield f"{entry} in {path.name}", zipped.read(entry)
        else:
            yield path.name, path.read_bytes()


def thaw(release, installation):
    """Make `installation` the data folder that this release left behind."""
    shutil.rmtree(installation.data_dir)
    shutil.copytree(release / "files", installation.data_dir / "files")
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database:
        database.executescript((release / "database.sql").read_text())


def main(destination=Path(__file__).parent / __version__):
    if Path(destination).exists():
        sys.exit(f"{destination} exists, and a released folder never changes.")
    with tempfile.TemporaryDirectory() as scratch:
        (draft := Path(scratch, "frozen")).mkdir()
        freeze(Installation(Path(scratch)), draft)
        shutil.move(draft, destination)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""In 1.0.0 only its landmarks named the photograph of a marking. The frozen data have no such."""

import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import UUID, uuid4

from tests.releases.freeze import thaw

NAME_IT = "UPDATE patients_assessment SET landmarks = json_set(?, '$.photograph', ?) WHERE id = ?"


def test_an_upgrade_links_each_marking_whose_photograph_is_still_stored(installation):
    thaw(Path(__file__).with_name("1.0.0"), installation)
    with closing(sqlite3.connect(installation.data_dir / "bcct.sqlite3")) as database:
        marked, landmarks = database.execute(
            "SELECT id, landmarks FROM patients_assessment WHERE landmarks IS NOT NULL"
        ).fetchone()
        (other,) = database.execute(
            "SELECT id FROM patients_assessment WHERE id != ?", [marked]
        ).fetchone()
        photograph, public_id = database.execute(
            "SELECT id, public_id FROM photographs_photograph"
        ).fetchone()
        database.execute(NAME_IT, [landmarks, str(UUID(public_id)), marked])
        database.execute(NAME_IT, [landmarks, str(uuid4()), other])  # One that has been deleted.
        database.commit()

        installation.run("migrate", "--skip-checks")

        links = "SELECT assessment_id, photograph_id FROM photographs_markedphotograph"
        assert database.execute(links).fetchall() == [(marked, photograph)]

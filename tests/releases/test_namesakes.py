"""On SQLite, 1.0.0 let in both "émilie" and "Émilie". The frozen data have no such pair."""

from pathlib import Path
from zipfile import ZipFile

RENAMED = {b'"admin"': '"émilie"'.encode(), b'"careful"': '"Émilie"'.encode()}

SIGN_IN = """
from django.test.utils import setup_test_environment
from bcct_app.accounts.models import User
from tests.accounts.people import sign_in

setup_test_environment()
User.objects.named("Émilie").authenticators.delete()
for name in "émilie", "Émilie":
    print(sign_in(name).get("/accounts/").wsgi_request.user.role_names)
"""


def test_both_sign_in_as_themselves_after_a_move_to_postgresql(
    installation, postgresql_url, tmp_path
):
    frozen, backup = Path(__file__).with_name("1.0.0") / "backup.zip", tmp_path / "backup.zip"
    with ZipFile(frozen) as source, ZipFile(backup, "w") as copy:
        for name in source.namelist():
            content = source.read(name)
            if name == "tables/accounts_user.jsonl":
                for old, new in RENAMED.items():
                    content = content.replace(old, new)
            copy.writestr(name, content)
    installation.environment["DATABASE_URL"] = postgresql_url

    installation.run("restore", backup)

    assert installation.python(SIGN_IN).split() == ["Administrator", "Clinician"]

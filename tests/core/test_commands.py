import re

import pytest
from django.core.management import CommandError, call_command, get_commands
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from bcct_app import cli
from bcct_app.core.commands import BaseCommand
from tests.fixtures.processes import ROOT


def section(heading):
    return (ROOT / "docs/deployment.md").read_text().split(heading)[1].split("\n#")[0]


def test_the_commands_offered_are_ours_and_those_in_the_manual():
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section("## Commands"), re.MULTILINE))
    ours = {name for name, app in get_commands().items() if app.startswith("bcct_app.")}
    assert set(re.findall(r"`(\w+)", first_cells)) == {*cli.COMMANDS} == ours | {"check", "migrate"}


def test_the_manual_says_which_of_djangos_commands_are_audited_which_not_and_which_refused():
    _, *rows = re.findall(r"^\| (.*?) \|", section("### Django's commands"), re.MULTILINE)
    audited, unaudited, refused = [set(re.findall(r"`(\w+)`", row)) for row in rows]
    ours = {name for name, app in get_commands().items() if app.startswith("bcct_app.")}
    offered = {*cli.COMMANDS, *cli.FOR_DEVELOPERS}

    assert audited == set(cli.AUDITED)
    assert unaudited == offered - ours - audited
    assert refused <= get_commands().keys() - offered


@pytest.mark.parametrize(
    "words", [["createsuperuser"], ["dbshell"], ["loaddata"], ["flush"], ["help", "changepassword"]]
)
def test_djangos_commands_that_are_not_offered_are_refused(monkeypatch, words):
    monkeypatch.setattr("sys.argv", ["bcct", *words])
    with pytest.raises(SystemExit, match=f"There is no command {words[-1]}"):
        cli.main()


@pytest.mark.django_db
def test_a_database_that_a_later_release_has_upgraded_is_refused():
    MigrationRecorder(connection).record_applied("patients", "9999_later")
    for command in ("serve", "export_assessments"):
        with pytest.raises(CommandError, match="A later release"):
            call_command(command)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("first_is_alone", "second", "refusal"),
    [(False, ["restore", "any.zip"], "Stop its server"), (True, ["web"], "is being restored")],
)
def test_nothing_runs_beside_a_restore(first_is_alone, second, refusal):
    class First(BaseCommand):
        runs_alone = first_is_alone

        def handle(self, **options):
            call_command(*second)

    with pytest.raises(CommandError, match=refusal):
        call_command(First())

"""The program behind both `bcct` and `manage.py`."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, ManagementUtility
from django.db import DatabaseError

from bcct_app import __version__

# Django has many more, which would change accounts and data without a word in the audit trail.
COMMANDS = (
    *("serve", "web", "worker", "migrate", "check", "backup", "restore", "recover_account"),
    *("score", "import_assessments", "export_assessments", "train", "create_api_key"),
    *("measure", "import_photographs"),
)
FOR_DEVELOPERS = ("dumpdata", "makemigrations", "shell", "showmigrations", "spectacular")
# Those of Django's that can read or change patients' data. Ours record what they do themselves.
AUDITED = ("dumpdata", "migrate", "shell")
USAGE = "\n  ".join(["The commands are below, and `help NAME` explains each.\n", *COMMANDS])
NOT_ON_WINDOWS = (
    "BCCT runs on Linux and macOS, and not directly on Windows. On this computer, install it "
    "inside WSL 2 (`wsl --install`) or run it with Docker. docs/deployment.md gives the steps. "
    "To use an installation that runs elsewhere, you need only a browser."
)


def main() -> None:
    match sys.argv[1:]:
        case ["--version"]:
            print(__version__)
        case _ if sys.platform == "win32":
            sys.exit(NOT_ON_WINDOWS)
        case [] | ["help" | "--help" | "-h"]:
            print(USAGE)
        case ["help", name, *_] | [name, *_] if name not in COMMANDS + FOR_DEVELOPERS:
            sys.exit(f"There is no command {name}. {USAGE}")
        case _:
            _run()


class _Program(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        """Django calls this when it has set itself up, just before it runs the command."""
        command = super().fetch_command(subcommand)
        if subcommand in AUDITED and not self._asks_for_help():
            from bcct_app.server import command_audit  # It needs the models.

            command_audit.record_start(subcommand)
        return command

    def _asks_for_help(self) -> bool:
        return self.argv[1] == "help" or self.argv[2:] in (["--help"], ["-h"])


def _run() -> None:
    from bcct_app.core import drafts  # Not at the top, since Windows lacks its file locks.

    os.environ["DJANGO_SETTINGS_MODULE"] = "bcct_app.settings"
    # The settings choose the data folder before any command reads its options.
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:
        os.environ["BCCT_DEMO"] = "1"
    try:
        from bcct_app import settings  # noqa: F401  (Django would hide why they fail to load)

        with drafts.own_temporary_folder():
            drafts.sweep()
            _Program().execute()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except DatabaseError as error:
        _exit_if_disk_is_full(error)
        sys.exit(
            f"Cannot use the database: {error}\nCheck DATABASE_URL and BCCT_DATA_DIR. "
            "If it is locked, try again when the import or other work has finished. "
            "If it is damaged, restore a backup into a new data folder and database."
        )
    except BrokenPipeError:
        # The reader left, as `head` does. Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        _exit_if_disk_is_full(error)
        raise


def _exit_if_disk_is_full(error: Exception) -> None:
    from bcct_app.core import disk

    if reason := disk.report(error):
        sys.exit(reason)

"""What an installation's variables mean: its folder, secret key, database, queue and address."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit
from zoneinfo import ZoneInfo

import environ
import platformdirs
import tzlocal
from django.core.exceptions import ImproperlyConfigured

# Longer than an import of the most rows allowed holds SQLite's one write lock. It is for workers
# and commands: `core.busy` says how long a web request waits.
SQLITE_WAIT_SECONDS = 300
BROKER_TIMEOUT_SECONDS = 2
SHORTEST_SECRET_KEY = 50
SYSTEM_ZONES = Path("/usr/share/zoneinfo")


def data_folder(chosen: str, *, demo: bool) -> Path:
    """Create the folder, readable by its owner alone."""
    root = Path(chosen or platformdirs.user_data_dir("bcct", appauthor=False)).expanduser()
    folder = root / "demo" if demo else root
    try:
        for path in (root, folder):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot create the data folder {folder}: {error.strerror}. "
            "Set BCCT_DATA_DIR to a folder that you can write to."
        ) from error
    return folder.resolve()


def secret_key(chosen: str, folder: Path) -> str:
    if chosen:
        if len(chosen) < SHORTEST_SECRET_KEY:
            raise ImproperlyConfigured(
                f"BCCT_SECRET_KEY needs at least {SHORTEST_SECRET_KEY} random characters. "
                "Leave it unset to have one generated."
            )
        return chosen
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(SHORTEST_SECRET_KEY))
            draft.flush()
            # Linking never overwrites, so processes that start together share one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def database(url: str, folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3"}
    if url:
        config = dict(environ.Env.db_url_config(url))
    else:
        config["NAME"] = folder / "bcct.sqlite3"
        if not config["NAME"].exists():
            config["NAME"].touch(mode=0o600)

    if config.get("ENGINE") == "django.db.backends.sqlite3":
        config["ENGINE"] = "bcct_app.core.sqlite"
        config["OPTIONS"] = {
            "timeout": SQLITE_WAIT_SECONDS,
            # A transaction that starts as a reader cannot wait for the write lock; it fails.
            "transaction_mode": "IMMEDIATE",
            # Without secure_delete an erased patient stays legible in the file's free pages.
            # Without temp_store a large insert copies each page it touches to a temporary file.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA temp_store=MEMORY"
            ),
        }
    elif config.get("ENGINE") == "django.db.backends.postgresql":
        config["OPTIONS"] = {"connect_timeout": 5, **config.get("OPTIONS", {})}
    else:
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgresql://user:password@host/name. "
            "Leave it unset to use SQLite."
        )
    # The server's threads take turns, so a short life would leave each connection few requests.
    return config | {"CONN_MAX_AGE": 900, "CONN_HEALTH_CHECKS": True}


def broker(url: str, folder: Path) -> tuple[str, dict[str, Any]]:
    """Celery's broker URL and its transport options."""
    if url:
        # Without time-outs, sending to a paused Redis blocks for ever.
        return url, {
            "socket_timeout": BROKER_TIMEOUT_SECONDS,
            "socket_connect_timeout": BROKER_TIMEOUT_SECONDS,
            "max_retries": 0,
        }
    queue = folder / "queue"
    queue.mkdir(mode=0o700, exist_ok=True)
    return "filesystem://localhost", {
        "data_folder_in": str(queue),
        "data_folder_out": str(queue),
        "control_folder": str(queue / "control"),
        "polling_interval": 0.1,
    }


def address(url: str) -> SplitResult | None:
    """Where users reach the installation, if that is not this machine's loopback."""
    if not url:
        return None
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?/?", url, re.IGNORECASE):
        raise ImproperlyConfigured(
            "BCCT_URL must look like https://bcct.hospital.example, with no path. "
            "Leave it unset to serve this machine only."
        )
    return urlsplit(url.lower().rstrip("/"))


def time_zone(chosen: str) -> str:
    """A name that Django accepts: it insists on the system's file, if the system has any."""
    try:
        name = ZoneInfo(chosen or tzlocal.get_localzone_name() or "UTC").key
    except (KeyError, ValueError, OSError):
        found = chosen or "this machine's time zone"
        raise ImproperlyConfigured(
            f"BCCT_TIME_ZONE must be a name such as Europe/Lisbon, which {found} is not."
        ) from None
    if not SYSTEM_ZONES.exists() or (SYSTEM_ZONES / name).exists():
        return name
    current_name = _zone_links().get(name, name)
    if not (SYSTEM_ZONES / current_name).exists():
        raise ImproperlyConfigured(
            f"This machine's time-zone files lack {name}. Update its tzdata package, "
            "or set BCCT_TIME_ZONE to another place with the same time."
        )
    return current_name


def _zone_links() -> dict[str, str]:
    """The zone that each old name stands for, such as America/New_York for US/Eastern."""
    links = {}
    for line in resources.files("tzdata.zoneinfo").joinpath("tzdata.zi").read_text().splitlines():
        if line.startswith("L "):
            _, zone, old_name = line.split()
            links[old_name] = zone
    return links


def whole_number(variable: str, *, default: int, least: int, most: int) -> int:
    text = os.environ.get(variable, "").strip() or str(default)
    if not (text.isdecimal() and least <= int(text) <= most):
        raise ImproperlyConfigured(f"{variable} must be a whole number from {least} to {most}.")
    return int(text)


def switch(variable: str, *, default: bool) -> bool:
    """Read strictly, since a misspelling taken for "false" could leave a door open."""
    text = os.environ.get(variable, "").strip().lower()
    if text not in ("", "true", "false", "1", "0"):
        raise ImproperlyConfigured(f"{variable} must be true or false.")
    return text in ("true", "1") if text else default

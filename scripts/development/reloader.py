"""Runs the development server, and runs it anew whenever Python code changes.

It imports none of that code, so it outlives any mistake in it, even one in the settings.
"""

import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from scripts.development import CHECKOUT, REFUSED

PACKAGES = ("bcct_app", "ensemble", "ordinal")
PORT = 8001  # Not `serve`'s, to which a proxy may be passing on other machines' requests.
SECONDS_BETWEEN_LOOKS = 0.5


def main() -> None:
    parser = ArgumentParser(
        prog="scripts/develop",
        description="Serve invented patients to this machine, with reloading and error pages.",
        allow_abbrev=False,
    )
    parser.add_argument("--port", type=int, default=PORT, help=f"default: {PORT}")
    port = parser.parse_args().port

    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        while True:
            _serve_until_code_changes(port)
            print("The code has changed. Reloading…", file=sys.stderr)


def _serve_until_code_changes(port: int) -> None:
    as_started = _times_of_change()
    server = subprocess.Popen([sys.executable, "-m", "scripts.development.server", str(port)])
    has_stopped = False
    try:
        while _times_of_change() == as_started:
            if server.poll() == REFUSED:
                sys.exit(1)
            if server.returncode is not None and not has_stopped:
                has_stopped = True
                print("The server has stopped. Saving a Python file starts it.", file=sys.stderr)
            time.sleep(SECONDS_BETWEEN_LOOKS)
    finally:
        server.kill()  # Its worker goes with it.
        server.wait()


def _times_of_change() -> dict[Path, int]:
    times = {}
    for package in PACKAGES:
        for file in (CHECKOUT / package).rglob("*.py"):
            with suppress(FileNotFoundError):  # An editor is replacing it.
                times[file] = file.stat().st_mtime_ns
    return times


if __name__ == "__main__":
    main()

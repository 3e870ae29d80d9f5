import errno
import signal
import socket
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from bcct_app.accounts.users import invite_first_administrator
from bcct_app.core.commands import BaseCommand
from bcct_app.jobs.sweeping import sweeping
from bcct_app.server import http


class Command(BaseCommand):
    help = "Run the web server alone until interrupted. It neither migrates nor starts a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on; default: 127.0.0.1"
        )

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        self.answer_on(self.listen(host, port))

    def listen(self, host: str, port: int) -> socket.socket:
        listener = _bind(host, port)
        if not ip_address(listener.getsockname()[0]).is_loopback:
            if not settings.PUBLIC_URL:
                listener.close()
                raise CommandError(
                    "To serve other machines, set BCCT_URL to the address that users will open, "
                    "such as https://bcct.hospital.example."
                )
            if not settings.BEHIND_PROXY:
                self.note("Warning: without https in BCCT_URL, nothing sent is encrypted.")
        return listener

    def answer_on(self, listener: socket.socket) -> None:
        link = invite_first_administrator(actor=self)
        connection.close()

        from bcct_app.wsgi import application

        server = http.create_server(application, listener)
        # SIGTERM from a service manager must stop the server as cleanly as Ctrl-C does.
        # SIGINT is set too, because a shell may have started us with it ignored.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        address = settings.PUBLIC_URL or _local_url(listener)
        self.note(f"Data folder: {settings.DATA_DIR}")
        if link:
            self.stdout.write(
                f"Create the administrator with this one-time link:\n\n  {address}{link}\n\n"
            )
        self.stdout.write(f"Running at {address}/  (Ctrl-C stops it)")
        self.stdout.flush()
        with sweeping():
            server.run()
        self.note("Stopped.")


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OverflowError:
        raise CommandError("The port must be between 0 and 65535.") from None
    except OSError as error:
        advice = "Stop whatever uses it, or choose another with --port."
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use. {advice}") from error
        if error.errno == errno.EACCES:
            raise CommandError(f"Port {port} is not allowed. {advice}") from error
        raise CommandError(
            f"{host} is not an address of this machine. Choose another with --host."
        ) from error


def _local_url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ":" in host:
        host = f"[{host}]"  # A URL puts an IPv6 address in brackets.
    return f"http://{host}:{port}"

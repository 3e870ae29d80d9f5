import signal
import socket
import stat
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from tests.fixtures.processes import Installation, is_alive, is_listening
from tests.fixtures.waiting import wait_for


def fetch(url):
    try:
        return urlopen(url).read().decode()
    except HTTPError as error:
        return error.read().decode()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_server_stops_everything(installation, how):
    server = installation.serve()
    worker = installation.worker_pid()
    assert server.stop(how) == (-how if how == signal.SIGKILL else 0)
    wait_for(lambda: not is_alive(worker), "the worker to stop", seconds=10)
    assert not is_listening(int(server.url.rpartition(":")[2]))
    assert "Traceback" not in server.output


def test_a_port_in_use_gets_a_plain_message(installation):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = installation.run("serve", "--port", taken.getsockname()[1], check=False)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert "already in use" in line


def test_it_serves_styled_pages_without_debugging_and_keeps_its_secrets(installation):
    server = installation.serve()
    assert "--brand" in fetch(f"{server.url}/static/app.css")
    assert "ok" in fetch(f"{server.url}/health/")
    missing = fetch(f"{server.url}/no-such-page/")
    assert "Page not found" in missing
    assert "DEBUG" not in missing
    assert "Demonstration" not in missing
    for name in ("secret-key", "bcct.sqlite3"):
        assert stat.S_IMODE((installation.data_dir / name).stat().st_mode) == 0o600


def test_the_demonstration_never_touches_the_real_data_or_servers(installation):
    installation.environment |= {
        "DATABASE_URL": "not a database",
        "CELERY_BROKER_URL": "nor://this",
    }
    server = installation.serve("--demo")
    for url in (server.link, f"{server.url}/accounts/sign-in/", f"{server.url}/no-such-page/"):
        assert "Demonstration" in fetch(url)
    server.stop()

    installation.environment |= {"DATABASE_URL": "", "CELERY_BROKER_URL": ""}
    assert installation.python("print(Patient.objects.count())") == "0"


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({}, "Run the `migrate` command"),
        ({"DATABASE_URL": "mysql://localhost/bcct"}, "DATABASE_URL must look like"),
        ({"BCCT_URL": "https://hospital.example/bcct"}, "BCCT_URL must look like"),
        ({"BCCT_SECRET_KEY": "secret"}, "at least 50"),
        ({"BCCT_TIME_ZONE": "Lisbon"}, "BCCT_TIME_ZONE must be"),
        ({"BCCT_DATA_DIR": f"{__file__}/data"}, "Set BCCT_DATA_DIR"),
    ],
)
def test_a_command_that_cannot_start_says_why_in_one_line(tmp_path, environment, message):
    installation = Installation(tmp_path)
    installation.environment |= environment
    result = installation.run("create_api_key", "pacs", check=False)
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert message in line

"""scripts/develop, run in a copy of the checkout that the tests edit."""

import shlex
import shutil
import signal
import socket
import sys

import pytest
import requests

from tests.fixtures.processes import ROOT, Installation, free_port, is_alive, is_listening
from tests.fixtures.waiting import patience, wait_for
from tests.releases.freeze import RELEASES, thaw

BROKEN_VIEW = """
from bcct_app.core.access import public

@public
def broken(request):
    raise KeyError("a slip of the pen")

urlpatterns.append(path("broken/", broken))
"""
LIKELY_SWITCHES = dict.fromkeys(
    ("DEBUG", "DJANGO_DEBUG", "BCCT_DEBUG", "BCCT_DEVELOP", "BCCT_DEMO"), "1"
)


@pytest.fixture
def checkout(tmp_path):
    """A copy whose program is scripts/develop, and whose .venv stands for the tests' own."""
    folder = tmp_path / "checkout"
    for name in ("bcct_app", "ensemble", "ordinal", "scripts", "static", "templates"):
        shutil.copytree(ROOT / name, folder / name)
    python = folder / ".venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o700)
    for place in (folder, folder / ".venv"):
        shutil.copy(ROOT / "requirements.txt", place)

    checkout = Installation(folder, program=[folder / "scripts/develop"])
    checkout.data_dir = folder / ".develop/demo"
    yield checkout
    for process in checkout.processes:
        process.stop(signal.SIGTERM)  # Killing the reloader would leave its server running.


def append(file, text):
    file.write_text(file.read_text() + text)


def get(url, **options):
    return requests.get(url, timeout=patience(60), **options)


def wait_for_start(server, number):
    server.wait_for_output(rf"(?s)(Running at .*?){{{number}}}", seconds=180)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def newest_worker(checkout, besides=None):
    its_data = Installation(checkout.folder)
    its_data.environment["BCCT_DATA_DIR"] = str(checkout.data_dir)
    others = f"Worker.objects.exclude(name__startswith='{besides}@').first()"
    return int(its_data.wait_until(others).partition("@")[0])


def test_it_reloads_shows_errors_and_leaves_the_real_installation_alone(checkout, installation):
    # Given a shell that is set up for a real installation
    checkout.environment |= {
        "BCCT_DATA_DIR": str(installation.data_dir),
        "DATABASE_URL": f"sqlite:///{installation.data_dir}/bcct.sqlite3",
        "CELERY_BROKER_URL": "no://broker",
        "BCCT_URL": "https://bcct.hospital.example",
        "BCCT_SECRET_KEY": "too short, were it read",
        "DJANGO_SETTINGS_MODULE": "the_units_own_settings",
    }
    real_data = contents(installation.data_dir)
    port = free_port()
    url = f"http://127.0.0.1:{port}"

    # When the development mode starts, it serves invented patients here, and has a worker
    server = checkout.start("--port", port)
    wait_for_start(server, 1)
    assert f"Running at {url}/" in server.output
    assert "Demonstration" in get(f"{url}/accounts/sign-in/").text
    first_worker = newest_worker(checkout)

    # When a template or a static file changes, the next request shows it
    assert "max-age=0" in get(f"{url}/static/app.css").headers["Cache-Control"]
    base = checkout.folder / "templates/base.html"
    base.write_text(base.read_text().replace("</body>", "An edited template</body>"))
    append(checkout.folder / "static/app.css", "/* An edited style */")
    (checkout.folder / "static/new.js").write_text("// A new script")
    assert "An edited template" in get(f"{url}/accounts/sign-in/").text
    assert get(f"{url}/static/app.css").text.endswith("/* An edited style */")
    assert get(f"{url}/static/new.js").text == "// A new script"

    # When even the settings are broken, it says why and waits
    settings = checkout.folder / "bcct_app/settings/hosting.py"
    sound = settings.read_text()
    append(settings, "half a line (")
    server.wait_for_output(r"(?s)SyntaxError.*Saving a Python file starts it")

    # When Python code changes, both server and worker run the new code
    append(checkout.folder / "bcct_app/urls.py", BROKEN_VIEW)
    settings.write_text(sound)
    wait_for_start(server, 2)
    error_page = get(f"{url}/broken/")
    assert error_page.status_code == 500
    assert "a slip of the pen" in error_page.text
    assert "Content-Security-Policy" not in error_page.headers  # It would block the page's styles.
    assert "KeyError: 'a slip of the pen'" in server.output
    second_worker = newest_worker(checkout, besides=first_worker)
    assert not is_alive(first_worker)

    # When it is stopped, nothing is left running, and nothing real was touched
    assert server.stop() == 0
    assert not is_listening(port)
    wait_for(lambda: not is_alive(second_worker), "the worker to stop", seconds=10)
    assert contents(installation.data_dir) == real_data


def test_it_refuses_a_database_that_it_did_not_make_and_does_not_upgrade_it(checkout):
    checkout.data_dir.mkdir(parents=True)
    thaw(RELEASES[0], checkout)

    server = checkout.start("--port", free_port())

    assert server.popen.wait(patience(60)) == 1
    assert "did not make the data" in server.output
    assert "Preparing the database" not in server.output


def test_it_cannot_be_told_where_to_listen(checkout):
    server = checkout.start("--host", "127.0.0.1")
    assert server.popen.wait(patience(60)) == 2
    assert "unrecognized arguments: --host" in server.output


def test_a_port_in_use_ends_it_with_a_plain_message(checkout):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        server = checkout.start("--port", taken.getsockname()[1])
        assert server.popen.wait(patience(60)) == 1
    assert "already in use" in server.output
    assert "Traceback" not in server.output


def test_no_variable_turns_debugging_on_for_the_product_itself(installation):
    installation.environment |= LIKELY_SWITCHES
    code = "import bcct_app.wsgi; from django.conf import settings; print(settings.DEBUG)"
    assert installation.python(code) == "False"

"""docker-compose.yml, with its own commands and variables run as plain processes."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import requests

from tests.fixtures.browser import PASSWORD
from tests.fixtures.processes import ROOT, Installation, Process, free_port
from tests.releases.freeze import RELEASES

HEALTHY = {"database": "ok", "broker": "ok", "worker": "ok", "disk": "ok"}
URL = "https://bcct.hospital.example"
DOT_ENV = {
    "BCCT_URL": URL,
    "BCCT_TIME_ZONE": "Europe/Lisbon",
    "POSTGRES_PASSWORD": "forpostgres",
    "REDIS_PASSWORD": "forredis",
}
# As the manual's proxy sends them.
PROXIED = {
    "Host": urlsplit(URL).netloc,
    "X-Forwarded-Proto": "https",
    "X-Forwarded-For": "192.0.2.7",
}


def compose_config(variables):
    """Compose's own reading of the file, which needs no Docker engine."""
    command = [*compose(), "--env-file", os.devnull, "config", "--format", "json"]
    environment = variables | {name: os.environ.get(name, "") for name in ("HOME", "PATH")}
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def compose():
    for program in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(program[0]):
            version = subprocess.run([*program, "version"], capture_output=True, text=True)
            if version.stdout.startswith("Docker Compose"):  # Version 1 says "docker-compose".
                return program
    return pytest.skip("No Docker Compose, version 2 or later")


@pytest.mark.parametrize("name", DOT_ENV)
def test_no_secret_or_address_has_a_default(name):
    result = compose_config({key: value for key, value in DOT_ENV.items() if key != name})
    assert result.returncode != 0
    assert f"required variable {name}" in result.stderr


@pytest.fixture
def services():
    result = compose_config(DOT_ENV)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def test_the_services_share_their_data_wait_for_one_migration_and_expose_one_port(services):
    for name in ("web", "worker"):
        assert services[name]["environment"] == services["migrate"]["environment"]
        assert services[name]["volumes"] == services["migrate"]["volumes"]
        condition = services[name]["depends_on"]["migrate"]["condition"]
        assert condition == "service_completed_successfully"
    ports = [(name, p["host_ip"]) for name, each in services.items() for p in each.get("ports", [])]
    assert ports == [("web", "127.0.0.1")]

    database = "postgresql://{POSTGRES_USER}:{POSTGRES_PASSWORD}@postgres:5432/{POSTGRES_DB}"
    expected = database.format_map(services["postgres"]["environment"])
    assert services["web"]["environment"]["DATABASE_URL"] == expected
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert f"BCCT_DATA_DIR={services['web']['volumes'][0]['target']} " in dockerfile
    assert "\nUSER bcct\n" in dockerfile


class Stack(Installation):
    """Only the addresses differ from the file's, since here all share one machine."""

    def __init__(self, folder, services, postgresql_url):
        super().__init__(folder)
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        addresses = {
            services["web"]["environment"]["DATABASE_URL"]: postgresql_url,
            "@redis:": "@127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
            "6379": str(free_port()),
        }
        pattern = "|".join(map(re.escape, addresses))
        moved = re.sub(pattern, lambda found: addresses[found[0]], json.dumps(services))
        self.services = json.loads(moved)
        self.environment |= self.services["web"]["environment"]
        self.environment |= self.services["redis"]["environment"]

    def up(self, name):
        log = self.folder / f"{name}-{len(self.processes)}.log"
        command = self._here(self.services[name]["command"])
        if name == "redis":
            command += ["--bind", "127.0.0.1"]
        self.processes.append(Process(command, log=log, **self._options))
        return self.processes[-1]

    def is_healthy(self, name):
        kind, *test = self.services[name]["healthcheck"]["test"]
        command = ["sh", "-c", *test] if kind == "CMD-SHELL" else self._here(test)
        return subprocess.run(command, capture_output=True, **self._options).returncode == 0

    def health(self):
        return requests.get(f"{self.url}/health/").json()

    def ask(self, method, path, headers=(), **options):
        headers = PROXIED | dict(headers)
        return requests.request(
            method, self.url + path, headers=headers, allow_redirects=False, **options
        )

    def _here(self, command):
        programs = {"bcct": self.program, "python": [sys.executable]}
        return [*programs.get(command[0], command[:1]), *command[1:]]


@pytest.fixture
def stack(tmp_path, services, postgresql_url):
    if not shutil.which("redis-server"):
        pytest.skip("No redis-server on the PATH")
    stack = Stack(tmp_path, services, postgresql_url)
    yield stack
    stack.close()


def test_its_commands_make_a_secure_installation_whose_two_workers_train(stack):
    redis = stack.up("redis")
    assert stack.up("migrate").popen.wait() == 0
    web = stack.up("web")
    link = web.wait_for_output(rf"{URL}(\S+/welcome/\S+)")[1]
    assert stack.is_healthy("redis")
    assert stack.is_healthy("web")
    assert not stack.is_healthy("worker")
    assert stack.health() == HEALTHY | {"worker": "down"}
    assert "no issues" in stack.run("check", "--deploy", "--fail-level", "WARNING").stdout

    assert_only_https_is_served(stack, link)

    stack.run("import_assessments", RELEASES[-1] / "export.csv")
    workers = [stack.up("worker") for _ in range(stack.services["worker"]["deploy"]["replicas"])]
    assert stack.python(TRAIN_TWICE) == "2 workers: succeeded succeeded"
    assert stack.is_healthy("worker")
    assert stack.health() == HEALTHY
    assert all("did not come through the broker" not in worker.output for worker in workers)

    for how in (signal.SIGSTOP, signal.SIGKILL):
        redis.popen.send_signal(how)
        assert stack.health() == HEALTHY | {"broker": "down"}
    assert web.stop(signal.SIGTERM) == 0


def assert_only_https_is_served(stack, link):
    plain = stack.ask("GET", "/patients/", {"X-Forwarded-Proto": "http"})
    assert (plain.status_code, plain.headers["Location"]) == (301, f"{URL}/patients/")
    stranger = stack.ask("GET", link, {"Host": "elsewhere.example"})
    assert (stranger.status_code, "BCCT_URL" in stranger.text) == (400, True)

    form = stack.ask("GET", link)
    assert "max-age=31536000" in form.headers["Strict-Transport-Security"]
    token = form.cookies.get_dict()["bcct_csrf"]
    values = {"username": "admin", "password": PASSWORD, "again": PASSWORD}
    headers = {"Origin": URL, "Cookie": f"bcct_csrf={token}", "X-CSRFToken": token}
    welcomed = stack.ask("POST", link, headers, data=values)
    assert welcomed.status_code == 302
    assert {cookie.name: cookie.secure for cookie in welcomed.cookies}["bcct_session"]


TRAIN_TWICE = """
from bcct_app.training.plan import Plan
from bcct_app.training.runs import start_training
from tests.factories import ACTOR
from tests.fixtures.waiting import wait_for

for features in (["lbc"], ["lbc", "scar"]):
    start_training(actor=ACTOR, plan=Plan(features))
unfinished = Job.objects.filter(finished_at=None)
wait_for(lambda: Worker.objects.count() == 2 and not unfinished.exists(), "both runs", 60)
print(Worker.objects.count(), "workers:", *Job.objects.values_list("state", flat=True))
"""

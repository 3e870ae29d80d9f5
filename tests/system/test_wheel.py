import json
import subprocess
import sys
from urllib.request import urlopen

from tests.fixtures.processes import ROOT, Installation


def test_installed_from_its_wheel_it_serves_styled_pages_and_trains(tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--no-build-isolation", "--target", site, ROOT], check=True)
    installation = Installation(tmp_path, program=[site / "bin/bcct"])
    installation.environment["PYTHONPATH"] = str(site)
    assert (site / f"bcct-{installation.run('--version').stdout.strip()}.dist-info").is_dir()
    try:
        server = installation.serve("--demo")
        assert b"Create your administrator account" in urlopen(server.link).read()
        assert (
            urlopen(f"{server.url}/static/app.css").read() == (ROOT / "static/app.css").read_bytes()
        )

        installation.environment["BCCT_DATA_DIR"] += "/demo"
        assert installation.python("import bcct_app; print(bcct_app.__file__)").startswith(
            str(site)
        )
        report = installation.run("train", "--method", "osvm", "--features", "lbc", "--json")
        assert json.loads(report.stdout)["patients"] > 60
    finally:
        installation.close()

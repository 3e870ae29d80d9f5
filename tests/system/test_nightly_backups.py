import os
import signal
from io import BytesIO
from zipfile import ZipFile

from tests.fixtures.age import make_key_pair
from tests.fixtures.waiting import wait_for

A_PHOTOGRAPH = (
    "from tests.photographs.factories import photograph; print(photograph('P1').file.path)"
)
STATUS = "from bcct_app.backups.status import current; print(current().last_failure.problem)"


def test_a_killed_backup_leaves_nothing_and_two_workers_then_make_one(installation, tmp_path):
    key, folder = make_key_pair(tmp_path / "key.txt"), tmp_path / "share"
    folder.mkdir()
    installation.environment |= {"BCCT_BACKUP_DIR": str(folder)}
    installation.forks_servers = True
    # As a pipe, the photograph keeps the backup waiting half way.
    stored = installation.data_dir / installation.python(A_PHOTOGRAPH)
    picture = stored.read_bytes()
    stored.unlink()
    os.mkfifo(stored)

    worker = installation.start("worker")
    wait_for(lambda: any(folder.glob(".unfinished-*/*.zip")), "the draft")
    worker.stop(signal.SIGKILL)
    assert "interrupted" in installation.python(STATUS)

    stored.unlink()
    stored.write_bytes(picture)
    installation.environment["BCCT_BACKUP_RECIPIENT"] = key.public  # So no retry is waited for.
    workers = [installation.start("worker") for _ in range(2)]
    both = f"Worker.objects.exclude(name__startswith='{worker.popen.pid}@').count() == 2"
    installation.wait_until(f"{both} and Event.objects.filter(action='backup.made')")
    wait_for(lambda: not any(folder.glob(".unfinished-*")), "the sweep")
    [backup] = folder.iterdir()
    with ZipFile(BytesIO(key.decrypt(backup))) as zipped:
        assert picture in map(zipped.read, zipped.namelist())
    assert not [each.output for each in workers if "ERROR" in each.output]

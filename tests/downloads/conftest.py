import shutil

import pytest

from bcct_app.downloads.models import folder


@pytest.fixture(autouse=True)
def empty_folder():
    shutil.rmtree(folder(), ignore_errors=True)

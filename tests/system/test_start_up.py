"""Every server, worker and command pays for what the pages import."""

SLOW_TO_LOAD = {
    "jwt",
    "matplotlib",
    "openpyxl",
    "pandas",
    "reportlab",
    "scipy.special",
    "skimage",
    "sklearn",
}
LOADED = """
import sys
import bcct_app.urls
print(*sys.modules)
"""


def test_a_slow_library_is_loaded_only_by_the_work_that_needs_it(installation):
    loaded = installation.run("shell", "--command", LOADED).stdout.split()
    assert "bcct_app.outcomes.views" in loaded
    assert not SLOW_TO_LOAD.intersection(loaded)

"""Starting a Python process that cannot outlive this one, even if this one is killed.

Nothing is ever written to the child's standard input, which ends only when the parent does.
"""

import fcntl
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import bcct_app


def start(module: str, *arguments: str, pass_fds: Sequence[int] = ()) -> subprocess.Popen[bytes]:
    """A new interpreter, since a fork is unsafe once there are threads, above all on macOS."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        pass_fds=pass_fds,
        env=_environment(),
        # So that Ctrl-C reaches only the parent. Not a session of its own, to which Linux may
        # give an equal share of the processor however nice it is.
        process_group=0,
    )


def lower_priority(process: subprocess.Popen[bytes], niceness: int) -> None:
    with suppress(OSError):  # Some sandboxes forbid it.
        os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + niceness)


def exit_with_parent(last_words: Callable[[], object] = lambda: None) -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        try:
            last_words()
        finally:
            os._exit(0)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


def die_with_parent() -> None:
    """Compiled code can keep a thread from running, so ask for SIGIO too: on Linux it is fatal."""
    exit_with_parent()
    if sys.platform == "linux":
        fcntl.fcntl(sys.stdin, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(sys.stdin, fcntl.F_SETFL, os.O_ASYNC)


def _environment() -> dict[str, str]:
    """Our environment, with this copy of the code on the path: a checkout is not installed."""
    paths = [str(Path(bcct_app.__file__).parent.parent), os.environ.get("PYTHONPATH")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}

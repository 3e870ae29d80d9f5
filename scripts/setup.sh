# Sourced by the other scripts. `install FILE` makes .venv and brings it up to date with FILE.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv
. "$root/scripts/platforms.sh"

fail() {
    echo "$1" >&2
    exit 1
}

case $(uname) in
CYGWIN* | MINGW* | MSYS*)
    fail "BCCT runs on Linux and macOS. On Windows, run it in WSL 2 or with Docker: see docs/deployment.md."
    ;;
esac

# Prints the version of the Python that $1 names, such as 3.12, if it is recent enough.
version_of() {
    "$1" -c 'import sys; assert sys.version_info >= (3, 11); print("%d.%d" % sys.version_info[:2])' \
        2>/dev/null
}

find_python() {
    python=${PYTHON:-}
    if [ -n "$python" ]; then
        version_of "$python" >/dev/null || fail "PYTHON names $python, which is not Python 3.11 or later."
        return
    fi
    for python in python3 $(printf 'python%s ' $pythons) python; do
        case " $pythons " in *" $(version_of "$python") "*) return ;; esac
    done
    python=python3
    version=$(version_of $python) ||
        fail "Python 3.11 or later is needed. Install it, or name it in the PYTHON variable."
    echo "Trying Python $version, which may need a compiler. These need none: $pythons." >&2
}

install() {
    # The copy is made last, so an interrupted installation is taken up again.
    if cmp -s "$root/$1" "$venv/$1" && "$venv/bin/python" -c '' 2>/dev/null; then
        return
    fi
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        find_python
        "$python" -m venv --clear "$venv" ||
            fail "Could not create .venv. On Debian or Ubuntu, install python3-venv first."
    fi
    echo "Installing $1 into .venv. This takes a minute or two, once." >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$root/$1" >&2 ||
        fail "Could not install $1. Check the message above and your network, then try again."
    cp "$root/$1" "$venv/$1"
}

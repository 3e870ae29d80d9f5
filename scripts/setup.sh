# Sourced by the other scripts. `install FILE` makes .venv and brings it up to date with FILE.

root=$(cd "$(dirname "$0")/.." && pwd)
venv=$root/.venv

fail() {
    echo "$1" >&2
    exit 1
}

find_python() {
    for python in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return
        fi
    done
    fail "Python 3.11 or later is needed. Install it, or name it in the PYTHON variable."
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

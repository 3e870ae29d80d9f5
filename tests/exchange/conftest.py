import pytest

from tests.exchange.files import command, text


@pytest.fixture
def run(db, tmp_path):
    """Run a command on a file of these lines, or these bytes."""

    def run(lines, *options, program="import_assessments"):
        path = tmp_path / "synthetic.csv"
        path.write_bytes(lines if isinstance(lines, bytes) else text(*lines))
        return command(program, path, *options)

    return run

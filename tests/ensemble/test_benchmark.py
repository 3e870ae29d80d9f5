"""The paper's experiment, as run on a user's own table."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from benchmarks import csvme


@pytest.fixture
def table():
    """Synthetic subjects, whom the first feature tells apart."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 20))).add_prefix("peak ")
    frame["peak 0"] += 50 * (np.arange(12) % 2)
    return frame.assign(subject=list("abcdefghijkl"), ill=np.arange(12) % 2)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setattr(csvme, "SPLITS", 2)
    monkeypatch.chdir(tmp_path)

    def run(table, *options):
        table.to_csv("wide.csv", index=False)
        usual = ["--label", "ill", "--positive", "1", "--ignore", "subject", "--raw"]
        csvme.main(["wide.csv", *usual, *options])

    return run


def test_a_wide_table_gives_the_results_and_the_figure(command, table, capsys):
    command(table)
    printed = capsys.readouterr().out
    assert "train on 3 positive and 3 negative rows and test on 6" in printed
    assert "| CSVME | 1.0000 | 1.0000 | 1.0000 | 1 | 0 / 2 / 0 |" in printed
    assert imread("csvme.png").std() > 0


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, ["--label", "class"], "no column 'class'.*--label"),
        ({}, ["--positive", "yes"], "one of .*'1'.* with --positive"),
        ({}, ["--ignore", "id"], "no column 'id' to ignore"),
        ({}, ["--ignore", "peak 3"], "'subject' has text or gaps"),
        ({}, ["--figure", "absent/figure.png"], "no folder absent"),
        ({"age": [np.nan, *range(11)]}, [], "'age' has text or gaps"),
        ({"ill": np.arange(12) % 3}, [], "two classes"),
        ({"ill": [1] * 10 + [0] * 2}, [], "at least 4 rows"),
        ({"ill": ["1", ""] * 6}, [], "no blank"),
    ],
)
def test_a_mistake_is_named_with_the_way_out(command, table, changes, options, message):
    with pytest.raises(SystemExit, match=message):
        command(table.assign(**changes), *options)

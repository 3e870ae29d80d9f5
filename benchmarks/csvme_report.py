"""The application's whole CSVME report on the Porto cohort, against the scikit-learn version."""

import time

import numpy as np

import benchmarks._installation
from bcct_app.audit.trail import Named
from bcct_app.training import runs
from bcct_app.training.comparison import RATIOS
from bcct_app.training.plan import Method, Plan
from bcct_app.training.report import Report
from benchmarks._csvme_experiment import PEER, run_split
from benchmarks._data import reference_table
from benchmarks._report import verdict
from benchmarks.csvme import read_classes

MOST_FITS = 80


def run() -> bool:
    ovarian = reference_table("ovarian/ovarian_8-7-02.csv.gz").drop(columns="sample")
    X, y = read_classes(ovarian, "label", "cancer")
    benchmarks._installation.start_afresh(reference_table("porto/assessments.csv"))
    peer_fit = np.mean([run_split(X, y, seed, standardize=True).seconds[PEER] for seed in range(3)])

    start = time.process_time()
    report = Report(
        runs.train_here(actor=Named("command:benchmark"), plan=Plan(RATIOS, Method.CSVME))
    )
    seconds = time.process_time() - start

    figures, fits = report.as_json()["leave_one_out"], seconds / peer_fit
    met = bool(fits <= MOST_FITS and figures["folds"] == 113)
    print(f"\n{report.title}")
    print(f"Accuracy {figures['accuracy']:.3f}, weighted kappa {figures['weighted_kappa']:.3f}.")
    print(f"{seconds:.0f} s of processor time: {fits:.0f} scikit-learn fits of {peer_fit:.2f} s.")
    print(f"At most {MOST_FITS}: {verdict(met)}")
    return met

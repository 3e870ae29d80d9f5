def test_retries_limits_and_syncing_hold_across_processes(either_database):
    assert (
        either_database.python("from tests.system.api_races import run_all; run_all()")
        == "All held"
    )

from tests.api.rest.conformance import assert_conforms
from tests.panels.factories import close, open_next, panel, rate, visit


def test_results_come_from_closed_rounds_alone_and_name_no_rater(api):
    agreed, divided = visit("P1"), visit("P2")
    made = panel(agreed, divided)

    def look():
        responses = [api.get(f"panels/{made.public_id}/{more}") for more in ("", "cases/")]
        assert_conforms(*responses)
        assert not any("simulated" in each.text for each in responses)
        cases = {case["patient_id"]: case for case in responses[1].json()["results"]}
        return responses[0].json(), cases

    before = look()
    rate(made, agreed, "GGGF", "EGGP", "EEEE")
    rate(made, divided, "EGFP", "GGGG", "GGGG")
    assert look() == before

    close(made)
    summary, cases = after_one = look()
    assert summary["rounds"] == [{"number": 1, "raters": 4, "asked": 2, "agreed": 1}]
    assert summary["agreement"]["cases"] == 2
    assert (cases["P1"]["grade"], cases["P1"]["scar"], cases["P2"]["grade"]) == ("good", 1.25, None)
    assert cases["P1"]["votes"] == [
        {"round": 1, "excellent": 0, "good": 3, "fair": 1, "poor": 0, "cannot_assess": 0}
    ]

    open_next(made)
    rate(made, divided, "FFFF", "PPPP", "PPPP")
    assert look() == after_one
    close(made)
    assert look()[1]["P2"]["grade"] == "fair"
    assert [each["name"] for each in api.everything("panels/")[0]] == [made.name]

from django import forms

from bcct_app.core.forms import Form


class Limited(Form):
    rounds = forms.IntegerField(label="Rounds", min_value=1)
    share = forms.IntegerField(label="Share (%)", max_value=100)
    name = forms.CharField(label="Name")


def test_each_error_names_its_field():
    assert Limited({"rounds": 0, "share": 101}).errors == {
        "rounds": ["Rounds must be at least 1."],
        "share": ["Share (%) must be at most 100."],
        "name": ["Name is needed."],
    }

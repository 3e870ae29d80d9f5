from typing import Any

from allauth.account import forms as allauth_forms
from allauth.core import context
from django import forms

from bcct_app.accounts import limits, throttling, users
from bcct_app.accounts.models import Failure, User
from bcct_app.core.access import Role
from bcct_app.core.forms import Form
from bcct_app.core.staleness import SeenForm, fingerprint

PASSWORD_HINT = "At least 12 characters. Three unrelated words work well."
_LABELS = {
    "oldpassword": "Current password",
    "password1": "New password",
    "password2": "The new password again",
}


class WithoutPlaceholders(Form):
    """Our look for allauth's forms, whose placeholders repeat their labels."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.widget.attrs.pop("placeholder", None)
            field.label = _LABELS.get(name, field.label)
            field.help_text = PASSWORD_HINT if name == "password1" else ""


class SignInForm(WithoutPlaceholders, allauth_forms.LoginForm):
    pass


class ConfirmPasswordForm(WithoutPlaceholders, allauth_forms.ReauthenticateForm):
    pass


class ChangePasswordForm(WithoutPlaceholders, allauth_forms.ChangePasswordForm):
    def clean_oldpassword(self) -> str:
        with throttling.guessing(context.request, self.user.username, Failure.Secret.PASSWORD):
            return super().clean_oldpassword()

    def save(self) -> None:
        users.change_password(user=self.user, password=self.cleaned_data["password1"])


class NewPasswordForm(Form):
    password = forms.CharField(
        label="Password",
        help_text=PASSWORD_HINT,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label="The same password again",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError("The two passwords differ. Type them both again.")
        return self.cleaned_data["again"]


class NewAccountForm(NewPasswordForm):
    username = forms.CharField(
        label="Username",
        help_text="Colleagues will see it beside your entries. It cannot be changed.",
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    field_order = ["username"]


class NewRaterAccountForm(NewAccountForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        hint = "The unit's staff will see it, but other outside raters and observers will not."
        self.fields["username"].help_text = f"{hint} It cannot be changed."


class InviteForm(Form):
    label = forms.CharField(
        label="Who it is for",
        help_text="Such as their name, so that you can tell unused links apart.",
        max_length=100,
        required=False,
    )
    role = forms.ChoiceField(label="Role", choices=Role.choices, widget=forms.RadioSelect)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        limits.add_field(self)


class AccessForm(SeenForm):
    roles = forms.MultipleChoiceField(
        label="Roles", choices=Role.choices, widget=forms.CheckboxSelectMultiple
    )
    is_active = forms.BooleanField(label="May sign in", required=False)

    def __init__(self, data: Any, *, user: User) -> None:
        access = users.access_of(user)
        super().__init__(data, initial={**access, "seen": fingerprint(access)})
        if user.uses_sign_on:
            del self.fields["roles"]
        else:
            limits.add_field(self, user.centres)
            self.order_fields(["is_active", "roles", "centres"])

from django.test import Client

from bcct_app.accounts.models import User
from bcct_app.accounts.sign_on import admission
from bcct_app.accounts.sign_on.claims import Person
from bcct_app.audit.models import Event


def sign_on(provider, subject="1", *, browser=None, **query):
    """A browser that has been to the provider and back, with the last `page` that it was shown."""
    browser = browser or Client()
    browser.page = browser.get("/accounts/sign-on/", query)
    if browser.page.status_code == 302:
        browser.came_back_to = provider.authorize(browser.page.url, {"sub": subject})
        browser.page = browser.get(browser.came_back_to)
    return browser


def admit(*groups, subject="1", name="ana"):
    """Their account, once the provider has vouched for them."""
    return admission.admit(Person(subject, name, frozenset(groups)))[0]


def browser_of(user):
    browser = Client()
    browser.force_login(user)
    return browser


def access_of(username="ana"):
    user = User.objects.get(username=username)
    return sorted(user.roles), user.limited_to


def events(action):
    return Event.objects.filter(action=action).order_by("pk")

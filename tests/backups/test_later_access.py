"""A restore lets nobody in who had been shut out, and shuts out no administrator."""

from django.db import transaction

from bcct_app.accounts import keys, resetting, users
from bcct_app.accounts.models import ApiKey, Invitation, User
from bcct_app.accounts.sign_on import admission, rules
from bcct_app.accounts.sign_on.claims import Person
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.audit.models import Event
from bcct_app.panels import raters
from bcct_app.panels.models import Rater
from bcct_app.patients.actions import limits
from bcct_app.patients.actions.term_merging import merge_terms
from bcct_app.studies import observers
from bcct_app.studies.models import Observer
from tests.accounts.people import accept, enrol, is_signed_in, person, sign_in, totp
from tests.backups.in_place import backups  # noqa: F401
from tests.factories import ACTOR, register
from tests.panels import factories as panels
from tests.studies import factories as studies

# ruff: noqa: F811

NEW_PASSWORD = "quite another long phrase"


def account(username):
    return User.objects.get(username=username)


def give(username, *roles, is_active=True, centres=None):
    user = account(username)
    users.set_access(actor=ACTOR, user=user, roles=roles, is_active=is_active, centres=centres)


def access():
    return {user.username: tuple(users.access_of(user).values()) for user in User.objects.all()}


def make_key(name):
    return keys.create_key(actor=ACTOR, name=name, scope="read")


def test_accounts_and_keys_stay_as_they_are_through_one_restore_after_another(backups):
    person("first", "administrator"), person("demoted", "data_manager"), person("limited")
    tokens = {"old": make_key("old")}
    older = backups.make()
    person("second", "administrator"), person("locum")
    tokens |= {"brief": make_key("brief"), "new": make_key("new")}
    newer = backups.make()
    give("first", "administrator", is_active=False), give("locum", "clinician", is_active=False)
    give("demoted", "rater"), give("limited", "clinician", centres=["North"])
    for key in ApiKey.objects.exclude(name="new"):
        keys.revoke_key(actor=ACTOR, key=key)
    before = access()

    assert backups.restore(older) == {
        "Accounts switched off again": 1,
        "Accounts with a later password, second factor, role or limit": 2,
        "Accounts made since": 2,
        "API keys revoked again": 1,
        "API keys made since": 2,
    }
    assert Event.objects.filter(action="user.kept").count() == 5
    backups.restore(newer)
    assert access() == before
    assert [name for name, token in tokens.items() if keys.find_key(token)] == ["new"]
    assert is_signed_in(sign_in("second"))


def test_old_passwords_second_factors_recovery_codes_and_links_stay_dead(backups):
    for each in ("changed", "reset", "robbed", "careful"):
        person(each)
    (stolen, _), (_, codes) = enrol(sign_in("robbed")), enrol(sign_in("careful"))
    used, withdrawn, waiting = (users.invite(actor=ACTOR, role="rater") for _ in range(3))
    backup = backups.make()
    users.change_password(user=account("changed"), password=NEW_PASSWORD)
    way_back = resetting.reset_password(actor=ACTOR, user=account("reset"))
    resetting.reset_two_factor(actor=ACTOR, user=account("robbed"))
    replacement, _ = enrol(sign_in("robbed"))
    assert is_signed_in(sign_in("careful", code=codes[0]))
    accept(used, "newcomer")
    link = users.find_invitation(withdrawn.split("/")[-2])
    users.withdraw_links(actor=ACTOR, links=Invitation.objects.filter(pk=link.pk))

    backups.restore(backup)
    assert not is_signed_in(sign_in("changed"))
    assert not is_signed_in(sign_in("reset"))
    assert is_signed_in(sign_in("changed", NEW_PASSWORD))
    assert not is_signed_in(sign_in("robbed", code=totp(stolen)))
    assert is_signed_in(sign_in("robbed", code=totp(replacement)))
    assert [is_signed_in(sign_in("careful", code=code)) for code in codes[:2]] == [False, True]
    links = (used, withdrawn, waiting, way_back)
    works = [users.find_invitation(path.split("/")[-2]) is not None for path in links]
    assert works == [False, False, True, True]


def test_sign_on_groups_stay_as_they_are_and_nobody_switched_off_gets_a_fresh_account(
    backups, settings
):
    def sign_on(name, *groups):
        return admission.admit(Person(subject=name, name=name, groups=frozenset(groups)))[0]

    settings.OIDC_ISSUER = "https://login.hospital.example"
    person("admin", "administrator")
    removed = rules.save_rule(actor=ACTOR, group="research", role="data_manager")
    narrowed = rules.save_rule(actor=ACTOR, group="ward", role="clinician", every_centre=True)
    sign_on("researcher", "research")
    backup = backups.make()
    rules.remove_rule(actor=ACTOR, rule=removed)
    rules.save_rule(actor=ACTOR, rule=narrowed, group="ward", role="clinician", centres=["North"])
    sign_on("locum", "ward"), give("locum", "clinician", is_active=False)

    backups.restore(backup)
    assert list(GroupRule.objects.values_list("group", "centres")) == [("ward", ["North"])]
    assert not account("researcher").roles
    assert not sign_on("researcher", "research").roles
    assert not sign_on("locum", "ward").is_active


def test_limits_go_back_and_forth_with_a_merge_of_two_centres(backups):
    def limits_now():
        holders = [account("bea"), GroupRule.objects.get(), account("moved")]
        return [each.centres for each in holders]

    braga, porto = (limits.add_centre(actor=ACTOR, name=name) for name in ("Braga", "Porto"))
    person("admin", "administrator"), person("bea"), person("moved")
    for name in ("bea", "moved"):
        give(name, "clinician", centres=["Braga"])
    rules.save_rule(actor=ACTOR, group="ward", centres=["Braga"])
    apart = backups.make()
    give("moved", "clinician", centres=["Faro"])
    merge_terms(actor=ACTOR, duplicate=braga, into=porto)
    merged = backups.make()

    backups.restore(apart)
    assert limits_now() == [["Braga"], ["Braga"], ["Faro"]]
    backups.restore(merged)
    assert limits_now() == [["Porto"], ["Porto"], ["Faro"]]


def test_a_backup_that_is_newer_than_the_installation_has_the_later_word(backups):
    person("admin", "administrator"), person("left"), person("both")
    with transaction.atomic():  # What happens on the main machine, and not on this standby.
        give("left", "clinician", is_active=False), give("both", "clinician", is_active=False)
        users.change_password(user=account("admin"), password=NEW_PASSWORD)
        backup = backups.make()
        transaction.set_rollback(True)
    give("both", "clinician", "data_manager")

    backups.restore(backup)
    assert access()["left"] == access()["both"] == (["clinician"], False, [])
    assert account("admin").check_password(NEW_PASSWORD)


def test_raters_and_observers_who_dropped_out_stay_out(backups):
    visit = panels.visit()
    left, returned = panels.panel(visit, seats=2).raters.all()
    observer = studies.seated(studies.queue(visit)).observer
    backup = backups.make()
    for rater, taking_part in (left, False), (returned, False), (returned, True):
        raters.set_taking_part(actor=ACTOR, rater=rater, taking_part=taking_part)
    observers.set_taking_part(actor=ACTOR, observer=observer, taking_part=False)

    backups.restore(backup)
    assert list(Rater.objects.filter(left_at=None)) == [returned]
    assert Observer.objects.get().left_at


def test_nothing_is_carried_into_another_installations_backup(backups):
    with transaction.atomic():
        register("THEIRS")
        backup = backups.make()
        transaction.set_rollback(True)
    person("ours", "administrator"), make_key("ours")

    assert backups.restore(backup) is None
    assert not User.objects.exists()
    assert not ApiKey.objects.exists()
    assert not Event.objects.filter(action="key.created").exists()

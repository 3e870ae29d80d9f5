from bcct_app.accounts.sign_on.models import GroupRule
from tests.routes import ADMINISTRATORS, ANYONE

TABLE = {
    "/accounts/sign-on/": ANYONE,
    "/accounts/sign-on/return/": ANYONE,
    "/admin/sign_on/grouprule/": ADMINISTRATORS,
    "/admin/sign_on/grouprule/new/": ADMINISTRATORS,
    "/admin/sign_on/grouprule/{rule}/": ADMINISTRATORS,
    "/admin/sign_on/grouprule/{rule}/remove/": ADMINISTRATORS,
}


def objects(world):
    return {"rule": GroupRule.objects.get_or_create(group="/bcct/raters", role="rater")[0]}

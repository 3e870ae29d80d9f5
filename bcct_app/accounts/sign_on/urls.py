from django.urls import path

from bcct_app.accounts.sign_on import rule_views, views

urlpatterns = [
    path("accounts/sign-on/", views.begin, name="sign_on"),
    path("accounts/sign-on/return/", views.come_back, name="sign_on_return"),
    path("admin/sign_on/grouprule/new/", rule_views.edit_rule, name="add_group_rule"),
    path("admin/sign_on/grouprule/<uuid:public_id>/", rule_views.edit_rule, name="edit_group_rule"),
    path(
        "admin/sign_on/grouprule/<uuid:public_id>/remove/",
        rule_views.remove_rule,
        name="remove_group_rule",
    ),
]

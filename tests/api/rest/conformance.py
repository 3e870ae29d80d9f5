from functools import cache

import requests
import schemathesis
from django.test import Client


def assert_conforms(*responses):
    """For replies that need more in the database than a generated call could put there."""
    for each in responses:
        method, path = each.wsgi_request.method, each.wsgi_request.path
        request = requests.Request(method, f"http://localhost{path}").prepare()
        headers = {name: [value] for name, value in each.items()}
        response = schemathesis.Response(each.status_code, headers, each.content, request, 0, False)
        _schema().find_operation_by_path(method, path).validate_response(response)


@cache
def _schema():
    return schemathesis.openapi.from_dict(Client().get("/api/v1/schema/").json())

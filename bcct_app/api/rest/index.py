from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.problems import Problem
from bcct_app.api.rest.views import RestView


@extend_schema(exclude=True)
class IndexView(RestView):
    """Takes every address that no route does. Django would redirect one that lacks its last slash,
    and a client that followed would turn a POST into a GET that succeeds and stores nothing."""

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """Someone who has only been given the API's address needs the way to its manual."""
        if not request.auth:
            raise NotAuthenticated(
                "Send an API key in the header Authorization: Bearer KEY. "
                f"{request.build_absolute_uri(reverse('api_docs'))} describes this API."
            )
        super().initial(request, *args, **kwargs)

    def check_permissions(self, request: Request) -> None:
        if self.kwargs["unknown"]:
            way_out = f"Each one ends with a slash, and {reverse('api_docs')} lists them."
            raise Problem(404, f"There is no route at this address. {way_out}")
        super().check_permissions(request)

    def get(self, request: Request, **kwargs: Any) -> Response:
        pages = {name: reverse(f"api_{name}") for name in ("docs", "schema")}
        return Response({name: request.build_absolute_uri(path) for name, path in pages.items()})

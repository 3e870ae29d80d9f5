"""The ways to sort patients into groups. Each has an order of its own, never that of results."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.utils.crypto import salted_hmac

from bcct_app.outcomes.bands import Bands
from bcct_app.outcomes.counting import Result
from bcct_app.patients.models import Term, Variable

NOT_RECORDED = "(not recorded)"
NOT_IN_A_STUDY = "(not in any study)"
NO_COUNTED_VISIT = "(no counted visit)"


class Members(NamedTuple):
    key: str  # For an address, so never a user's text or a patient's value.
    name: str
    results: Sequence[Result]


class Sorting(NamedTuple):
    groups: Sequence[Members]
    others: Sequence[Members]  # Those of whom it is not known. They may hold nobody.


def by_list(results: Sequence[Result], kind: str) -> Sorting:
    members: dict[Term, list[Result]] = defaultdict(list)
    unknown = []
    for result in results:
        if term := result.patient.listed[kind]:
            members[term].append(result)
        else:
            unknown.append(result)
    terms = sorted(members, key=lambda term: term.name.casefold())
    groups = [Members(str(term.public_id), term.name, members[term]) for term in terms]
    name = NOT_IN_A_STUDY if kind == "study" else NOT_RECORDED
    return Sorting(groups, [Members("none", name, unknown)])


def by_year(results: Sequence[Result]) -> Sorting:
    members: dict[int, list[Result]] = defaultdict(list)
    unknown = []
    for result in results:
        if day := result.patient.surgery_date:
            members[day.year].append(result)
        else:
            unknown.append(result)
    groups = [Members(str(year), str(year), members[year]) for year in sorted(members)]
    return Sorting(groups, [Members("none", NOT_RECORDED, unknown)])


def by_variable(results: Sequence[Result], variable: Variable) -> Sorting:
    """A visit's variable is read at her counted visit."""
    is_hers = variable.level == Variable.Level.PATIENT
    valued, unknown, unseen = [], [], []
    for result in results:
        holder = result.patient if is_hers else result.visit
        if holder is None:
            unseen.append(result)
        elif variable.name in holder.variables:
            valued.append((holder.variables[variable.name], result))
        else:
            unknown.append(result)
    others = [Members("none", NOT_RECORDED, unknown), Members("unseen", NO_COUNTED_VISIT, unseen)]
    if not valued:
        return Sorting([], others)

    members: dict[str, list[Result]] = defaultdict(list)
    if variable.categories:
        names = variable.categories
        for value, result in valued:
            members[str(value)].append(result)
    else:
        bands = Bands.of([float(value) for value, _ in valued], variable.unit)
        names = bands.names
        for value, result in valued:
            members[bands.name_of(float(value))].append(result)
    groups = [Members(_key(name), name, members[name]) for name in names if name in members]
    return Sorting(groups, others)


def _key(name: str) -> str:
    """Not its position: a bookmark must not lead to other patients once the bands have moved."""
    return salted_hmac("outcomes.group", name, algorithm="sha256").hexdigest()[:12]

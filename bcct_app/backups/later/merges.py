"""A merge of two centres respells the limits that name them, so those go back in time with it.

Otherwise Braga's clinicians would be left with Porto's patients, and without their own.
"""

from functools import cached_property

from bcct_app.patients.models import Term

Joined = dict[str, str]  # From the key of a centre that has gone, to that of the one it joined.


class Merges:
    def __init__(self) -> None:
        self.present = _joined()

    @cached_property
    def restored(self) -> Joined:
        return _joined()

    def limit_to_keep(self, *, restored: list[str], present: list[str]) -> list[str]:
        """The present one, unless a merge on one side is all that tells the two apart."""
        for joined in (self.present, self.restored):
            if _keys(restored, joined) == _keys(present, joined):
                return restored
        return present


def _joined() -> Joined:
    centres = Term.objects.filter(kind=Term.Kind.CENTRE)
    return {key: centre.key for centre in centres for key in centre.merged_keys}


def _keys(limit: list[str], joined: Joined) -> set[str]:
    return {joined.get(key, key) for key in map(Term.key_for, limit)}

"""Which labels a variable may have, and the name that it takes from its label."""

import hashlib
import re
import unicodedata
from collections.abc import Collection

from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import fields
from bcct_app.patients.models import VARIABLE_NAME_LENGTH, Term, Variable

_DIGEST_LENGTH = 4
# A file's column with one of these names is taken for a built-in field.
_RESERVED = {
    *(f"patient_{end}" for end in ("id", "identifier", "number", "no", "code", "opinion")),
    *(f"visit_{end}" for end in ("id", "date", "label", "name")),
}
# A guard against a slip, in English only. The form warns of the rest.
_IDENTIFYING = re.compile(
    r"\b((sur|fore|first|last|full|given|family|maiden)?names?|initials"
    r"|dob|d o b|born|birthday|birth ?(date|year)|(date|year|day) of birth"
    r"|address|post(al)? ?code|zip|zipcode|(tele)?phone|e ?mail"
    r"|mrn|ssn|passport|identifier|id"
    r"|(nhs|chi|hospital|record|patient|mobile|insurance|security) ?(number|no|num))\b"
)


def fault_of_label(label: str, level: Variable.Level, others: Collection[Variable]) -> str:
    """Why a variable cannot have this label, or nothing."""
    words = _words(label)
    if not any(character.isalpha() for character in label):
        return "Give a label in words, such as “Age at surgery”."
    if words in _BUILT_IN or _plain_name(label, level) in _RESERVED:
        return f"“{label}” is recorded already, as a built-in field. Use that, or another label."
    if _IDENTIFYING.search(words):
        return (
            f"“{label}” looks like something that identifies a patient, which must not be stored "
            "here. If it is something else, give it another label."
        )
    for other in others:
        if Term.key_for(label) in (Term.key_for(other.label), other.name):
            return f"There is a variable “{other.label}” already. Use that, or another label."
    return ""


def name_for(label: str, level: Variable.Level, taken: Collection[str]) -> str:
    """ASCII, and valid in SPSS and Stata.

    A name that cannot spell its label ends in a digest of it. With a counter, a later variable
    could take a deleted one's name, and with it the columns of old files.
    """
    name = _plain_name(label, level)
    is_spelt = _words(label).isascii() and len(name) <= VARIABLE_NAME_LENGTH
    if is_spelt and name not in taken:
        return name
    stem = name[: VARIABLE_NAME_LENGTH - _DIGEST_LENGTH - 1].rstrip("_")
    digest = label
    while True:
        digest = hashlib.sha256(digest.encode()).hexdigest()
        name = f"{stem}_{digest[:_DIGEST_LENGTH]}"
        if name not in taken:
            return name


def _plain_name(label: str, level: Variable.Level) -> str:
    words = re.findall("[a-z0-9]+", _words(label))
    if words[1:] and words[0] == level:
        words = words[1:]
    return "_".join([level, *words])


def _words(text: str) -> str:
    """In lower case, without accents or punctuation."""
    letters = unicodedata.normalize("NFKD", re.sub("['’]s\\b", "", text.casefold()))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", bare))


_BUILT_IN = {
    *(_words(text) for pair in fields.LABELS.items() for text in pair),
    *(_words(text) for measure in MEASURES.values() for text in measure.spellings),
    *map(_words, _RESERVED),
    "patient",
}

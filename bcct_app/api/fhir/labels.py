"""Tags and security labels, which can say that a resource is not to be stored as it is."""

from django.conf import settings

from bcct_app.api.fhir import terminology
from bcct_app.api.fhir.elements import Element

_HL7 = "http://terminology.hl7.org/CodeSystem/"
# Debugging, training, non-production and validation, as HL7 versions 2 and 3 mark a message.
_TEST_CODES = {
    f"{_HL7}v3-ActReason": {"TRAIN"},
    f"{_HL7}v3-ProcessingID": {"D", "T"},
    f"{_HL7}v2-0103": {"D", "T", "N", "V"},
}
# Unrestricted, low, moderate and normal: none asks for more care than every record gets.
_ORDINARY = {f"{_HL7}v3-Confidentiality": {"U", "L", "M", "N"}}


def check(meta: Element) -> None:
    meta.only("versionId", "lastUpdated", "source", "profile", "security", "tag")
    for tag in meta["tag"].items():
        _refuse_test_data(tag)
    for label in meta["security"].items():
        _refuse_test_data(label)
        if not _is_test(label) and not _is_among(_ORDINARY, label):
            label.refuse("BCCT cannot keep this security label, and so could not obey it.")


def _refuse_test_data(label: Element) -> None:
    if _is_test(label) and not settings.DEMO:
        label.refuse(
            "This marks test data, which would be stored among real patients' results. "
            "Send it to a demonstration of BCCT."
        )


def _is_test(label: Element) -> bool:
    # HTEST counts in any system: its own has had two addresses, and senders leave it out.
    is_htest = label["code"].text().strip().upper() == terminology.TEST_DATA["code"]
    return is_htest or _is_among(_TEST_CODES, label)


def _is_among(codes: dict[str, set[str]], label: Element) -> bool:
    return label["code"].text() in codes.get(label["system"].text(), ())

"""Every write to a patient, a visit, an assessment or a prediction. No other app saves these.

A write is one atomic function, named by a verb, that takes the actor, locks the patient, and
validates. It is made of `steps`, which an import shares, on a `Write` that saves, grades and
audits them.
"""

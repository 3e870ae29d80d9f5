"""Who may open each address. tests/test_access.py holds the product to these tables.

Each module has a `TABLE` with one real address for each of its routes. Braces in an address take
the public id of a row of `_world.py`, or of the module's own `objects(world)`.
The roles are spelt out here, and not imported, so that a change to the product's cannot pass.
"""

ADMINISTRATORS = frozenset({"administrator"})
DATA_MANAGERS = ADMINISTRATORS | {"data_manager"}
CLINICIANS = DATA_MANAGERS | {"clinician"}
SIGNED_IN = CLINICIANS | {"rater"}
ANYONE = SIGNED_IN | {"nobody"}
KEY = frozenset({"key"})
NOWHERE = frozenset({"key", "only to be told that there is no such address"})

from tests.routes import CLINICIANS, DATA_MANAGERS, SIGNED_IN

TABLE = {
    "/photographs/unmarked/": CLINICIANS,
    "/queues/": DATA_MANAGERS,
    "/queues/new/": DATA_MANAGERS,
    "/queues/{queue}/": DATA_MANAGERS,
    "/queues/{queue}/visits/": DATA_MANAGERS,
    "/queues/{queue}/photographs/": DATA_MANAGERS,
    "/queues/{queue}/invite/": DATA_MANAGERS,
    "/queues/{queue}/account/": DATA_MANAGERS,
    "/queues/{queue}/close/": DATA_MANAGERS,
    "/queues/{queue}/delete/": DATA_MANAGERS,
    "/queues/observers/{observer}/link/": DATA_MANAGERS,
    "/queues/observers/{observer}/drop/": DATA_MANAGERS,
    "/queues/observers/{observer}/return/": DATA_MANAGERS,
    "/read/{open_queue}/": SIGNED_IN,
    "/read/{open_queue}/{reading}/": SIGNED_IN,
    # A reading is one observer's own, so any other is told that there is no such address.
    "/read/{open_queue}/{reading}/picture/": SIGNED_IN,
    "/read/{open_queue}/{reading}/trace/": SIGNED_IN,
}

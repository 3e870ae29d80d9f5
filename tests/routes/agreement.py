from tests.routes import DATA_MANAGERS
from tests.studies import factories as studies

TABLE = dict.fromkeys(
    [
        "/queues/{compared}/agreement/",
        "/queues/{compared}/agreement/charts/asymmetry.png",
        "/queues/{compared}/agreement/export/readings.csv",
        "/queues/{compared}/agreement/of/between/",
        "/queues/{compared}/agreement/of/between/charts/asymmetry.png",
        "/queues/{compared}/agreement/of/between/report.pdf",
        "/queues/{compared}/agreement/worst/",
        "/queues/{compared}/agreement/unmeasured/",
        "/queues/{compared}/agreement/cases/{disputed}/",
        "/queues/{compared}/agreement/cases/{disputed}/mark/",
    ],
    DATA_MANAGERS,
)


def objects(world):
    compared = studies.queue(studies.visit("P7"))
    for name, lbc in (("one", 1), ("another", 4)):
        observer = studies.seated(compared, f"{name}-observer").observer
        studies.read_all(observer, lambda each, lbc=lbc: studies.marking(lbc))
    return {"compared": compared, "disputed": compared.cases.get()}

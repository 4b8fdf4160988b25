"""Every table: the publisher's own, and those of each method."""

from functools import cache

from ranking_pipeline.core.method import all_methods
from ranking_pipeline.core.schema import Table, tables_in
from ranking_pipeline.core.tables import EVALUATIONS
from ranking_pipeline.core.topic_renames import TOPIC_RENAMES
from ranking_pipeline.publish import review_tables, tables
from ranking_pipeline.publish.certificates.tables import CERTIFICATES, SIGNING_KEYS


@cache
def all_tables() -> dict[str, Table]:
    found = [
        EVALUATIONS,
        TOPIC_RENAMES,
        CERTIFICATES,
        SIGNING_KEYS,
        *tables_in(vars(tables), vars(review_tables)),
    ]
    for method in all_methods():
        found += [*method.tables.TABLES, *method.warehouse.WAREHOUSE.derived]
    return {table.name: table for table in sorted(found, key=lambda table: table.name)}


def snapshot_tables() -> list[Table]:
    return [table for table in all_tables().values() if table.role == "snapshot"]

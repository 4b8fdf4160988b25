"""The pending evaluations of one partition, with each stage stored once and read back after that."""

import polars as pl

from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import FILE_COLUMN, Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.snapshots import current_snapshots, files_of, rows_of
from ranking_pipeline.panel.evidence_tables import NORMALISER_REPLIES, PLACE_LOOKUPS, REPLIES
from ranking_pipeline.panel.item_ids import with_item_ids
from ranking_pipeline.panel.plan import Pending, plan
from ranking_pipeline.panel.rules.evidence import TERMS, Evidence
from ranking_pipeline.panel.stages import Derived, Stages
from ranking_pipeline.panel.tables import PARSED_ENTRIES, RAW_RESPONSES, SCORES, SNAPSHOTS
from ranking_pipeline.panel.topic import load_partition

_READING = (RAW_RESPONSES, PARSED_ENTRIES)
_KEY_LENGTH = 16


class Batch(Stages):
    """A stage's file is keyed by its inputs, so none is stale. A missing one is derived on the way."""

    def __init__(self, home: Home, partition: str) -> None:
        self.record, self.partition = Record(home), partition
        self.topic, self.language = load_partition(home, partition)
        rules, self.pending = plan(home, self.topic, partition)
        self._unread = {id_: pending for id_, pending in self.pending.items() if not pending.read_before}
        # Paid stages in between change the revision, but not what the replies say.
        read = [(p.terms, files_of(REPLIES, p.evidence_files)) for p in self._unread.values()]
        self._reading_key = digest(rules.method, rules.version, read)[:_KEY_LENGTH]
        self._key = digest([pending.revision for pending in self.pending.values()])[:_KEY_LENGTH]
        self._files: dict[Table, str | None] = {}
        to_read = self._unread if not all(map(self._stored_file, _READING)) else {}
        terms = pl.DataFrame([pending.terms for pending in self.pending.values()], schema=TERMS)
        normaliser_replies, lookups = (
            self._evidence(t, self.pending) for t in (NORMALISER_REPLIES, PLACE_LOOKUPS)
        )
        super().__init__(
            Evidence(rules, terms, self._evidence(REPLIES, to_read), normaliser_replies, lookups)
        )

    def derive(self, table: Table) -> Derived:
        if not self.pending:
            return {table: table.frame()}
        if not self._stored_file(table) and (self._unread or table not in _READING):
            for made, rows in super().derive(table).items():
                if made == SCORES:
                    rows = with_item_ids(self.record, self.topic.id, rows, self.evidence)
                self._files[made] = self.record.put(made, self.partition, self._key_of(made), rows)
        wanted = pl.DataFrame({"evaluation_id": list(self.pending), FILE_COLUMN: self.files(table)})
        stored = self.record.read_files(table, wanted[FILE_COLUMN], with_file=True)
        return {
            table: stored.join(wanted, on=wanted.columns, how="semi", maintain_order="left").drop(FILE_COLUMN)
        }

    def files(self, table: Table) -> list[str | None]:
        """For each pending evaluation, the file with its rows of a stage that has been derived."""
        own = self._stored_file(table)
        return [
            files_of(table, pending.read_before)[0] if pending.read_before and table in _READING else own
            for pending in self.pending.values()
        ]

    def rows_to_show(self, table: Table) -> pl.DataFrame:
        """The pending rows, newest evaluation first. With nothing pending, those of the newest snapshot."""
        if self.pending:
            age = {evaluation: -order for order, evaluation in enumerate(self.pending)}
            return self.rows(table).sort(pl.col("evaluation_id").replace_strict(age), maintain_order=True)
        newest = (
            current_snapshots(self.record, SNAPSHOTS, self.partition).sort("evaluated_at", "label").tail(1)
        )
        if table == SNAPSHOTS or newest.is_empty():
            return table.conform(newest)
        return rows_of(self.record, table, newest.row(0, named=True))

    def _key_of(self, table: Table) -> str:
        return self._reading_key if table in _READING else self._key

    def _stored_file(self, table: Table) -> str | None:
        if table not in self._files:
            self._files[table] = self.record.find(table, self.partition, self._key_of(table))
        return self._files[table]

    def _evidence(self, table: Table, evaluations: dict[str, Pending]) -> pl.DataFrame:
        files = [file for pending in evaluations.values() for file in files_of(table, pending.evidence_files)]
        return self.record.read_files(table, files).filter(pl.col("evaluation_id").is_in(list(evaluations)))

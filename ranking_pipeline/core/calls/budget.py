"""The spending caps. A call's worst-case cost is set aside before it is sent, and corrected when it ends.

So the caps hold among any number of processes, and a call lost to a crash stays counted.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ranking_pipeline.core import clock
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home

_TABLES = """
CREATE TABLE IF NOT EXISTS charges (run TEXT, month TEXT, usd REAL);
CREATE INDEX IF NOT EXISTS by_run ON charges (run, usd);
CREATE INDEX IF NOT EXISTS by_month ON charges (month, usd);
CREATE TABLE IF NOT EXISTS stops (run TEXT, account TEXT, reason TEXT);
"""
_TOLERANCE_USD = 1e-9
RESUME = "What was paid for is stored, and the next run asks only for the rest."


class Stopped(UserError):
    """A cap or a refused key ended the run early."""


class Budget:
    """Calls made under one `run` id share the cap per run."""

    def __init__(self, home: Home, run: str) -> None:
        self.caps, self.run = load_settings(home).spending, run
        self._path = home.record / "spending.sqlite"

    def reserve(self, usd: float) -> int:
        """Sets the amount aside and returns the charge to settle, or raises Stopped."""
        with self._transaction() as ledger:
            for span, spent, cap in (
                ("run", self._sum(ledger, "run", self.run), self.caps.per_run_usd),
                ("month", self._sum(ledger, "month", _month()), self.caps.per_month_usd),
            ):
                if usd > 0 and spent + usd > cap + _TOLERANCE_USD:
                    raise Stopped(
                        f"Stopped by the spending cap of {dollars(cap)} per {span}: {dollars(spent)} is "
                        f"spent or set aside, and the next call could cost {dollars(usd)}. The cap is "
                        f"per_{span}_usd under [spending] in settings.toml. {RESUME}"
                    )
            charge = ledger.execute("INSERT INTO charges VALUES (?, ?, ?)", (self.run, _month(), usd))
            return charge.lastrowid or 0

    def settle(self, charge: int, usd: float) -> None:
        with self._transaction() as ledger:
            ledger.execute("UPDATE charges SET usd = ? WHERE rowid = ?", (usd, charge))

    def spent_this_month(self) -> float:
        if not self._path.exists():
            return 0
        with self._transaction() as ledger:
            return self._sum(ledger, "month", _month())

    def stop(self, account: str, reason: str) -> None:
        """Keeps the rest of the run, in whatever process, from calling on this account."""
        with self._transaction() as ledger:
            ledger.execute("INSERT INTO stops VALUES (?, ?, ?)", (self.run, account, reason))

    def why_stopped(self, account: str) -> str | None:
        with self._transaction() as ledger:
            query = "SELECT min(reason) FROM stops WHERE run = ? AND account IN (?, '')"
            reason: str | None = ledger.execute(query, (self.run, account)).fetchone()[0]
            return reason

    @staticmethod
    def _sum(ledger: sqlite3.Connection, column: str, value: str) -> float:
        return float(
            ledger.execute(f"SELECT total(usd) FROM charges WHERE {column} = ?", (value,)).fetchone()[0]
        )

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self._path, timeout=120)) as ledger, ledger:
                ledger.executescript(f"BEGIN IMMEDIATE; {_TABLES}")
                yield ledger
        except sqlite3.Error as error:
            raise UserError(
                f"{self._path}: {error}. Nothing is paid for without it. Restore it from a backup, or remove "
                "it to count this month's spending from zero."
            ) from error


def stop_run(home: Home, run: str) -> None:
    """Keeps the rest of an interrupted run, in whatever process, from starting a call."""
    Budget(home, run).stop("", f"Stopped: the run was interrupted. {RESUME}")


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or usd == 0 else f"${usd:.4f}"


def _month() -> str:
    return f"{clock.now():%Y-%m}"

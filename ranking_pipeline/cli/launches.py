"""What the command line asks Dagster to run, and what it hears back. Both can pass between processes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Launch:
    """One Dagster run. All the runs of one command have its id and its start, and so share one budget."""

    job: str
    partition: str | None
    options: Mapping[str, object]
    command_id: str
    started_at: datetime
    verbose: bool = False

    @property
    def subject(self) -> str:
        return self.partition or self.job


@dataclass(frozen=True)
class Finding:
    """A failure or a warning. `source` names the check or the step."""

    lines: list[str]
    source: str = ""
    fails: bool = True


@dataclass(frozen=True)
class RunReport:
    findings: list[Finding] = field(default_factory=list)
    interrupted: bool = False

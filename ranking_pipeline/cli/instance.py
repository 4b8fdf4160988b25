"""The Dagster instance in a home, which the command line and the UI share."""

from pathlib import Path

from ranking_pipeline.files import write_whole
from ranking_pipeline.home import Home

_SETTINGS = """\
telemetry:
  enabled: false
nux:
  enabled: false
"""


def instance_folder(home: Home) -> Path:
    """Writes `dagster.yaml` only if it is missing, so that a user's own stays."""
    settings = home.dagster / "dagster.yaml"
    if not settings.exists():
        write_whole(settings, _SETTINGS.encode())
    return home.dagster

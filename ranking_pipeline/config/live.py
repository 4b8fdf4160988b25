"""Settings of the paid services."""

from ranking_pipeline.config.toml import Strict


class LiveSettings(Strict):
    """Each field is a section of `settings.toml`."""

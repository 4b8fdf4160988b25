"""What every page of the site says about who publishes it."""

from ranking_pipeline.core.config.toml import Strict


class SiteSettings(Strict):
    title: str = "Rankings you can check"
    editor: str = ""
    contact: str = ""

"""The static public site, drawn from the published warehouse."""

from ranking_pipeline.core.pages.structured_data import StructuredDataError
from ranking_pipeline.publish.site.builder import build, file_inputs

__all__ = ["StructuredDataError", "build", "file_inputs"]

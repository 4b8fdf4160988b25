"""The static public site, drawn from the published warehouse."""

from ranking_pipeline.site.builder import build, file_inputs
from ranking_pipeline.site.structured_data import StructuredDataError

__all__ = ["StructuredDataError", "build", "file_inputs"]

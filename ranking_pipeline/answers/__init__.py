"""From a model's reply to its ranked entries. A bad reply is a result, never an error."""

from ranking_pipeline.answers.entries import Entry, Reading
from ranking_pipeline.answers.reading import parse_answer, read_answer, read_json
from ranking_pipeline.answers.reply import MAX_ANSWER_CHARS

__all__ = ["MAX_ANSWER_CHARS", "Entry", "Reading", "parse_answer", "read_answer", "read_json"]

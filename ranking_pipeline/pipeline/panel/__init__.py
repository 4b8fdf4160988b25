"""Scoring a panel partition from what the record holds."""

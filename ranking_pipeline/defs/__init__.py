"""Thin Dagster definitions. `definitions.py` loads every module here."""

"""Ranking products by their certified figures."""

"""Trains the model that reads answers. It is no part of the wheel."""

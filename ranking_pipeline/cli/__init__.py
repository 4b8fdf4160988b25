"""Thin commands. Each imports what it needs when it is called, so that `--help` and `show` start at once."""

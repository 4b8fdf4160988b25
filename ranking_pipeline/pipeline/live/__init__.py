"""The steps that cost money."""

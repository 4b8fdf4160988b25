"""Everything that comes in: imported files and outside services."""

"""Table definitions, the record and the warehouse."""

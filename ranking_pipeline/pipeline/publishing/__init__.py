"""From the record to the warehouse."""

"""What every method stands on: the home, people's files, the record, paid calls and the Method protocol."""

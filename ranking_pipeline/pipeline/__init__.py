"""The steps behind assets and commands: each reads the record, calls the rules, and stores the result."""

"""The agents' steps: asking them, storing their replies, and what those replies mean for a page."""

"""What an editor sees, and how a decision gets into the review files."""

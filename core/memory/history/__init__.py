"""Past exchanges, their votes, and the remarks on replies that have become outdated."""

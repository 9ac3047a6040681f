"""The outbox, and the sender that delivers each post in it exactly once."""

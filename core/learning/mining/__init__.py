"""From what went wrong in a session to a candidate card."""

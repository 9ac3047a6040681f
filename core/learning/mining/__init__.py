"""Mining: finds what went wrong in a session, and turns it into a candidate card."""

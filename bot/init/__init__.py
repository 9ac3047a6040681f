"""`threadlore init`: the first set-up, one checked question at a time."""

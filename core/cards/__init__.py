"""Cards: the rules that people or the review propose, and how each comes to be approved."""

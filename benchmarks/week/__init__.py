"""A fictional team's week of questions, which shows what memory saves and whether it errs."""

"""Cards and notes on their way to an approver, and the decision: see `decision.py`."""

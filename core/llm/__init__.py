"""The Claude client, and the ledger that every call passes."""

"""The running service: its platform connections, background tasks, locks and health."""

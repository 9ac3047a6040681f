"""What the asker sees: the message that shows progress, and the answer with its sources."""

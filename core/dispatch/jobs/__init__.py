"""Work that the service does without being asked."""

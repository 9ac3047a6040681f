"""Platform payloads in, neutral replies out."""

"""How the service shows that it is well, and says when it is not."""

"""Takes events from the inbox: questions, commands and votes."""

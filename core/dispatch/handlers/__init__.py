"""What is done about each kind of event: a message, an edit, a deletion or a reaction."""

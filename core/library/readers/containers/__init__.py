"""Reads files that hold other files: mail, mailboxes, zip archives and PDF portfolios."""

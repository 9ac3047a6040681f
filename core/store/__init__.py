"""The home folder, its database and the numbered migrations."""

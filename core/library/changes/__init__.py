"""What changed in the folder: the record of it, former text, and who watches for more."""

"""What the operator configures: the environment, the settings, the home and its first files."""

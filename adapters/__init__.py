"""The code that is particular to Slack, Discord and the terminal, with a folder for each."""

import core  # noqa: F401  (installs the hook that serves old import paths)

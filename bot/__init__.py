"""The program: command line, settings, wiring, schedule and health."""

import core  # noqa: F401  (installs the hook that serves old import paths)

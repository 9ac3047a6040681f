"""Platform payloads in, neutral replies out."""

import core  # noqa: F401  (installs the hook that serves old import paths)

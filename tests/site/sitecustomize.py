"""Keeps the priority of every Python process that a test starts. See `even_priority`."""

import os

os.nice = lambda increment: os.getpriority(os.PRIO_PROCESS, 0)

"""Turns the core's posts and dashboards into what Discord shows."""

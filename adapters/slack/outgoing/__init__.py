"""Turns the core's posts and dashboards into what Slack shows."""

"""Slack, Discord and Claude on loopback, each of which refuses what the real service refuses."""

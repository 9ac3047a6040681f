"""The dashboard: Slack's App Home, and `/home` on Discord. Start from `dashboards.py`."""

"""Measures the bot on a team's own questions, beside a plain baseline."""

"""The weekly review and the benchmark: how the bot is measured and improves."""

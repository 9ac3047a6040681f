"""The answer cache, which gives an earlier answer again while its sources are unchanged."""

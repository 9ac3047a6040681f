"""One loop on Claude: prompt, tools and the checks on what it cites."""

"""What the bot remembers: cached answers, the wiki, notes, saved answers and past exchanges."""

"""What every chat platform shares: events, posts, sessions, the inbox, rendering and sending."""

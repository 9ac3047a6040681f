"""Conversations without a platform: events, posts, sessions, inbox and outbox."""

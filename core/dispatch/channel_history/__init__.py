"""Keeps the library in step with what people say in the channels that have `index_history`."""

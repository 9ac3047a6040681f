"""The files under `wiki/`, which show people what is remembered."""

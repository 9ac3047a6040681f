"""The program: command line, settings, wiring, schedule and health."""

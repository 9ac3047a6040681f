"""Measures the bot on a team's own questions, beside a plain baseline.

A variant is one way of answering the tasks. The report and the JSON call it an arm.
"""

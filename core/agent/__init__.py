"""Answers a question with Claude.

`agent` is the way in. `first_request` and `prompt` write what the model reads, `loop` runs the
conversation, `tools` holds what the model can call, `whole` reads long texts in parts, `citations`
checks what it wrote, and `fallback` replies without it.
"""

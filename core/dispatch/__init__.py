"""Acts on what people say and do in a chat. Start reading at `question.py`."""

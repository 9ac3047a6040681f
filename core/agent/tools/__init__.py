"""The tools that the model can call, each in a module of the name that it is called by.

`tool` is their base class and `runner` runs the calls. `document_lookup` is a
helper. A tool's docstring and fields are sent to the model, so editing them changes behaviour.
"""

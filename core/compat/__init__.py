"""Keeps programs working that import a module or a name from where it used to be."""

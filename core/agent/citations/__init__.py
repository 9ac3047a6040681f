"""Offers text for the model to cite, and checks the citations and figures in its answer."""

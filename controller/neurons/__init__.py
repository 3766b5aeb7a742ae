"""Neuron types, one to a file. To add one, list it in `catalogue.py`."""

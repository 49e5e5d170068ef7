"""Classifiers for one label: the parts that every method is built from."""

"""Classifiers, the ways to combine them, and the one function that fits them. Nothing here knows a scene."""

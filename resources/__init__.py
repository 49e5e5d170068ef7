"""Example scenes, data with its credits, and icons."""

from pathlib import Path

ROOT = Path(__file__).parent

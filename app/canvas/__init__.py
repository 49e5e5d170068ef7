"""The plots, and what the mouse does on them."""

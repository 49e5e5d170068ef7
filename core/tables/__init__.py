"""People's tables in, and safe tables out."""

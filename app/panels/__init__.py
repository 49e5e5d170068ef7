"""The panels around the plots. Each reads the document and submits edits to it."""

"""What leaves as a file: figures, tables of rows, and scripts."""

"""What is shown, described once for the screen and for export. It imports no drawing library."""

"""What a figure holds, worked out once for the screen and for export."""

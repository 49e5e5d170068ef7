"""The scene: an immutable value, its edits, its samples and its file."""

"""From a table to a scene, and from a scene to its fitted model."""

"""Our rules for periods."""

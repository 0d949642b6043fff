"""Where results are written: scratch folders, and the one publisher of finished files."""

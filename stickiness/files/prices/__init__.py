"""From price files to a panel."""

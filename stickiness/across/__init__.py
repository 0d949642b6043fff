"""The same facts side by side: across methods, and across data sets."""

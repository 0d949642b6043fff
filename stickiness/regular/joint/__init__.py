"""The joint model of regular prices and sales."""

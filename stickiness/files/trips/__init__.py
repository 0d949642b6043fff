"""Reading households' trips."""

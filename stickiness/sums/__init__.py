"""Facts are functions of sums. Keeping each product's sums apart gives them intervals."""

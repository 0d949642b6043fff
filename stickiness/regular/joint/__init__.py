"""The joint model of regular prices and sales: a hidden semi-Markov model over runs of one price.

`runs` prepares the series. `table` lays out what is learned, and `chances` tells the
model's story in its terms. `lattice` and `posterior` do the inference, and `learning` the
expectation-maximisation. `unseen` draws the changes that sales hide. `model` joins them all.
"""

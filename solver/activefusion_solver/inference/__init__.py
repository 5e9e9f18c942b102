"""Exact inference in a Bayesian network by variable elimination, and sampling from it."""

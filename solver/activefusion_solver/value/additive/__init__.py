"""Valuing where the payoff is a sum of small terms, such as many faults behind one decision."""

"""Values and bounds on a grid of log-odds, for a hypothesis of two or three states.

Given the hypothesis, the log-likelihood ratios of independent groups of sensors add. Liao and Ji
take their sum to be normal; here its distribution is computed, with an error of known sign.

A column of likelihoods that lies between grid points can be *split* among them so that every state
keeps its probability. That tells the decision maker more (Blackwell, 1953), and so gives an upper
bound. Columns can also be *merged*, which tells less, and gives a lower bound. Both errors fall
with the square of the grid's step.
"""

"""The EVSI of sets of sensors in an influence diagram: exact, sampled or approximate.

`reduction.py` turns a diagram into decision problems, and `kinds.py` chooses a valuer for them.
Throughout, θ is the hypothesis: the joint state of the variables on which the decisions hinge. A
gain is the expected utility over the status quo, which is the best policy without any reading.
"""

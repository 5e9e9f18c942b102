"""The best sequential plan, by trying every order of reading and every result."""

from itertools import takewhile

import numpy as np

from tests.oracle.decisions import as_seen, roll_back, timeline
from tests.oracle.joint import Joint
from tests.oracle.sensors import (
    cost,
    costs_are_subtracted,
    feasible_sets,
    on_offer,
    value,
    with_guess,
)


def plan_net(document, budget=None, max_size=None, **options):
    """The net value of the best plan whose every branch reads a feasible set."""
    baseline, priced = value(document, [], **options), costs_are_subtracted(options)
    if options.get("target"):
        document = with_guess(document, options["target"], options.get("stakes") or 1)
    bits = options.get("objective") == "information"
    allowed = {frozenset(s): cost(document, s) for s in feasible_sets(document, budget, max_size)}
    evidence, offered = options.get("evidence") or {}, on_offer(document)
    events = timeline(document, evidence, offered, options.get("before"))
    joint = Joint(document, evidence, about=events)
    payoffs = as_seen(document, joint.marginal(joint.probability * joint.utility, events), events)
    chances = as_seen(document, joint.marginal(joint.probability, events), events)

    def best(payoffs, chances, ahead, read):
        """The tables have an axis for each event `ahead`: sensors, decisions and observations."""
        if not set(ahead) & set(offered):
            if read not in allowed:
                return -np.inf
            paid = priced * allowed[read] * roll_back(chances, ahead, joint.open)
            if not bits:
                return roll_back(payoffs, ahead, joint.open) - paid
            table = payoffs[payoffs > 0]  # It holds stakes × P(target, readings).
            return (table * np.log2(table / table.sum())).sum() - paid

        def after(axis, read):
            results = zip(*(np.moveaxis(t, axis, 0) for t in (payoffs, chances)), strict=True)
            return [best(*result, ahead[:axis] + ahead[axis + 1 :], read) for result in results]

        due = list(takewhile(offered.__contains__, ahead))
        if not due:
            return (max if ahead[0] in joint.open else sum)(after(0, read))
        unread = tuple(range(len(due)))
        options = [best(payoffs.sum(unread), chances.sum(unread), ahead[len(due) :], read)]
        for axis, name in enumerate(due):
            if any(read | {name} <= chosen for chosen in allowed):
                options.append(sum(after(axis, read | {name})))
        return max(options)

    return float(best(payoffs, chances, events, frozenset())) - baseline

"""Names for the nodes and states that are added to a user's own."""

from collections.abc import Container
from itertools import count


def unused_name(name: str, taken: Container[str], separator: str = " ") -> str:
    """Return the name, with a number after it if it is taken.

    >>> unused_name("Payoff", ["Payoff", "Payoff 2"])
    'Payoff 3'
    """
    names = (f"{name}{separator}{number}" if number > 1 else name for number in count(1))
    return next(own for own in names if own not in taken)

"""Let a test prove that the code it is about has run."""


def spy(monkeypatch, owner, name):
    """Leave a function or method working, and return a list that gets each call's arguments."""
    calls, original = [], getattr(owner, name)

    def recording(*arguments, **options):
        calls.append(arguments)
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, recording)
    return calls

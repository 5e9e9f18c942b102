"""Decisions in sequence: what each knows, what it hinges on, and its best policy."""

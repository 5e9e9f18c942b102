"""Sequential plans: what to read first, and what after each result."""

"""The analyses `select` and `voi`, which join a model's valuer to the search."""

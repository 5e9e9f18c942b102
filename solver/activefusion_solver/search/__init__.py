"""The search for the best sets of sensors, whatever kind of model values them."""

"""Valuing for many decisions over one network, on one sample that they share."""

"""Valuing where many readings come between decisions."""

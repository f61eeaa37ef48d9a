"""Assignments, votes and decisions, and what follows from them."""

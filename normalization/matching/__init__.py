"""Comparison keys, and what differs between two texts. Nothing here is ever published."""

"""Fetch pages politely, from the hosts that a project names, and keep them."""

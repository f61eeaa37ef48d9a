"""Helpers for the tables that pass between stages, and for the places where those tables are stored."""

"""Stable ids, the dev split and the files of a release."""

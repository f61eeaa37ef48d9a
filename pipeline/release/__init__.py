"""Stable ids, corrections, the dev split and the files of a release."""

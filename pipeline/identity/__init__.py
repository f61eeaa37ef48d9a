"""Give each copy a lasting id, which follows its text when a source is renamed, renumbered or read in a better way.

Votes, rulings, pair decisions and released ids all name copies by their lasting ids. A change of meaning makes a
new copy with a new lasting id. docs/ids.md gives the rules.
"""

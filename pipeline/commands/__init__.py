"""The work behind the commands that are not a build. `cli` only reads their arguments."""

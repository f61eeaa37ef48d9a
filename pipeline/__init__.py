"""The plan, its runner, the stages and the command line."""

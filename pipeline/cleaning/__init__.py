"""Clean a table of questions. Stages, commands and the audit all use these steps."""

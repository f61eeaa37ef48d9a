"""The one reader of documents: a format gives styled lines, a parser finds the questions, and the keys are weighed."""

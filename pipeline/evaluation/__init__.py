"""Give a release its lm-evaluation-harness tasks, and score models on them."""

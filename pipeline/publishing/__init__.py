"""Compare releases, and put one on the Hugging Face Hub."""

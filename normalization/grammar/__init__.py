"""The one grammar each for question numbers, option labels and keys. Every reader, and cleaning, uses these."""

"""Small tools that know nothing about questions: files, the terminal, waiting and HTTP errors."""

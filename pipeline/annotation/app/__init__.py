"""The annotation app. Every address begins with the token of a personal link."""

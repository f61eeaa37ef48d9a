"""Each format gives the same thing: lines of styled text."""

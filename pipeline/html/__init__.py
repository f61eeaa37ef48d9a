"""What every page shares: templates, charts, and the way text and maths are shown."""

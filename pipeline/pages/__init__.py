"""From PDF pages to questions: by the text layer where that is sound, and by Claude elsewhere."""

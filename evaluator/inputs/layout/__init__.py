"""Which files are masks, predictions and photos, and which belong together."""

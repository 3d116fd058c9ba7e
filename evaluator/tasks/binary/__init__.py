"""The task of one object class against the background: its measures, and the metrics that are read from them."""

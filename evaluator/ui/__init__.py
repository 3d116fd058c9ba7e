"""The dashboard: its server, shared widgets and the panels that pages are made of."""

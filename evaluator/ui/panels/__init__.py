"""What pages are made of. Each module is named after its page."""

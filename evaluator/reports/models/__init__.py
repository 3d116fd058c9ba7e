"""What a chart, picture or caption shows, whichever library draws it."""

"""What several pages share: the selection, widgets and browser components."""

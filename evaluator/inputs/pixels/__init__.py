"""From a stored array to a mask or a map."""

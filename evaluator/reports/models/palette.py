"""The colours of right and wrong pixels, as RGB."""

HIT = (240, 240, 240)  # true positive
EXTRA = (230, 120, 0)  # false positive
MISSED = (60, 160, 240)  # false negative
COLOURS_OF_ERRORS = {"hit": HIT, "extra": EXTRA, "missed": MISSED, "neither": (235, 205, 225)}

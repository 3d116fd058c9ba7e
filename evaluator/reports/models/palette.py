"""The colours of right and wrong pixels, as RGB."""

HIT = (240, 240, 240)  # true positive
EXTRA = (230, 120, 0)  # false positive
MISSED = (60, 160, 240)  # false negative
IGNORED_GREY = (110, 110, 110)
FRAME = (255, 230, 0)  # around what a close-up is of
COLOURS_OF_ERRORS = {"hit": HIT, "extra": EXTRA, "missed": MISSED, "neither": (235, 205, 225)}
# In the order of `metrics.error_kinds.KINDS`: what is missed is blue and what is extra orange, darker the graver.
COLOURS_OF_KINDS = ((168, 216, 250), MISSED, (36, 76, 190), (255, 208, 140), (240, 140, 20), (190, 50, 20))


def as_hex(colour: tuple[int, int, int]) -> str:
    return f"#{bytes(colour).hex()}"


def as_rgb(colour: int) -> tuple[int, ...]:
    return tuple(colour.to_bytes(3))

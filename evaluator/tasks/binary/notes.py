"""What is worth telling about how a file was read."""

from typing import Literal

from evaluator.advice import Message, Use
from evaluator.inputs.pixels.labels import HIGHEST_LABEL
from evaluator.inputs.problems import ProblemKind

Note = Literal[
    "nonzero", "unit", "labels", "mask_labels", "palette", "flat", "on_white", "void", "alpha", "high_byte", "low_byte",
    "float", "logits", "own_peak", "faint", "unlabelled", "probabilities", "at_the_cut", "only_void",
    "ignored",
    # These are reported for each file, or are evidence about a set:
    "graded",  # a mask with values between 0 and 255
    "soft",  # some of them are greys that lie in no region
    "label_regions",  # they look like labels
    "label_one",  # and one of them is 1
    "stretched",  # a nearly even map that the stretch turns into an object
]  # fmt: skip

# Those that are reported once for a set, with their kind of problem and their message.
SET_NOTES: dict[str, tuple[ProblemKind, str]] = {
    "nonzero": ("reading", "The masks never exceed 128, so every non-zero value is object."),
    "unit": ("reading", "The maps hold only 0 and 1, which are read as 0 and 255."),
    "labels": ("reading", "The maps hold labels, which are read as a mask's are."),
    "mask_labels": ("reading", "The masks hold labels, so every non-zero value is object."),
    "palette": ("reading", "Labels: 0 or black is background, a palette's 255 is void, and the others are object."),
    "flat": ("reading", "Flat colours: black is background and every other colour is object."),
    "on_white": ("reading", "Flat colours on white: white is background and every other colour is object."),
    "void": ("reading", "Void pixels count as background in the mask and in every map."),
    "ignored": (
        "reading",
        "Ignored pixels count for nothing in scores from histograms; geometric scores see them as background.",
    ),
    "alpha": ("reading", "These are cut-outs, so their alpha channel is the map."),
    "high_byte": ("reading", "16-bit files are read by their high byte."),
    "own_peak": ("reading", "The 16-bit files stay far below 65,535, so they are scaled by their set's highest value."),
    "low_byte": ("reading", "The 16-bit or wider files never exceed 255, so they are read as 8-bit."),
    "float": ("reading", "Floats in 0..1 are scaled to 0..255 and rounded."),
    "logits": ("reading", "Floats are read as logits, through a sigmoid."),
    "faint": (
        "suspect",
        Message(f"No map exceeds {HIGHEST_LABEL}. If they hold labels, name the object's: ", Use("object_labels"), "."),
    ),
    "unlabelled": (
        "suspect",
        "The object labels were not applied to these maps, which hold neither a palette nor labels like the masks'.",
    ),
    "at_the_cut": (
        "suspect",
        Message(
            "The object's values lie on both sides of 128, where masks are cut, as in a JPEG of 0 and 128. "
            "Lower the cut with ",
            Use("mask_threshold", 64),
            ".",
        ),
    ),
    "only_void": ("suspect", "A map has no colour but palette index 255, which is void, so it predicts nothing."),
    "probabilities": (
        "suspect",
        Message("These floats lie in 0..1 already, so they may be no logits. Then give ", Use("logits", False), "."),
    ),
}

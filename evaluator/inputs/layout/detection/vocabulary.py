"""What the words in folder and file names suggest."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from evaluator.inputs.names import fold

Hint = Literal["other", "prediction", "truth", "mask", "photo"]

# In a name with several, the earlier hint wins: GT_Edge is no mask, and pred_masks are predictions.
# "truth" is only ever said of masks, "mask" of predictions too.
_WORDS: dict[Hint, str] = {
    "other": "edge boundary boundaries contour depth thermal flow instance scribble fixation skeleton "
    "overlay vis visual visualization visualisation plot figure curve",
    "prediction": "pred prediction predict predicted pre result res output out sal salmap saliency "
    "saliencymap fg prob probability logit inference infer method model",
    "truth": "gt groundtruth truth annotation anno ann label true manual",
    "mask": "mask seg segmentation target ref reference alpha matte",
    "photo": "image img im src jpegimage frame rgb photo input picture pic raw original stimuli",
}
_HINTS = {word + plural: hint for hint, words in _WORDS.items() for word in words.split() for plural in ("", "s")}
_FILLER = frozenset(
    [
        "test",
        "testing",
        "tests",
        "val",
        "valid",
        "validation",
        "eval",
        "evaluation",
        "data",
        "dataset",
        "datasets",
        "testdataset",
        "testset",
        "set",
        "ground",
        "map",
        "maps",
        "object",
        "binary",
        "jpeg",
        "png",
        "jpg",
        "final",
        "all",
        "class",
    ]
)
_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_MASK_ENDINGS = tuple(word for word, hint in _HINTS.items() if hint in ("truth", "mask"))
_MASK_WORDS = "|".join(["ground[-_ ]?truth", *_MASK_ENDINGS])
_MASK_SUFFIX = re.compile(rf"(?:[-_. ]+|(?<=[0-9]))(?:{_MASK_WORDS})$", re.IGNORECASE)
_MASK_PREFIX = re.compile(rf"(?:{_MASK_WORDS})(?:[-_. ]+|(?=[0-9]))", re.IGNORECASE)


@dataclass(frozen=True)
class Meaning:
    hint: Hint | None
    plain: bool  # The name says nothing else, so it is not a method's or a dataset's.
    words: int

    def says(self, *hints: Hint) -> bool:
        return self.plain and self.hint in hints


@lru_cache(maxsize=65536)
def meaning(name: str) -> Meaning:
    spelled = [fold(word) for word in _WORD.findall(name)]
    words = [fold(name)] if fold(name) in _HINTS else spelled
    hints = {_HINTS[word] for word in words if word in _HINTS}
    plain = bool(words) and all(word in _HINTS or word in _FILLER for word in words)
    return Meaning(next((hint for hint in _WORDS if hint in hints), None), plain, len(spelled))


def without_mask_word(name: str) -> str:
    """0001 for mask_0001 or 0001_gt, DUTS-TE for DUTS-TE-Mask; other names are returned as they are."""
    if name.lower().endswith(_MASK_ENDINGS) and (found := _MASK_SUFFIX.search(name)):
        return name[: found.start()] or name
    if found := _MASK_PREFIX.match(name):
        return name[found.end() :] or name
    return name

"""What the words in folder and file names suggest. They only suggest: the pixels may overrule them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from evaluator.inputs.names import fold

Hint = Literal["other", "prediction", "annotator", "truth", "mask", "photo"]
MASK_HINTS: tuple[Hint, ...] = ("annotator", "truth", "mask")
SEPARATORS = "-_. "

# In a name with several, the earlier hint wins: GT_Edge is no mask, and pred_masks are predictions.
# "truth" is only ever said of masks, "mask" of predictions too.
_WORDS: dict[Hint, str] = {
    "other": "edge boundary boundaries contour depth thermal flow instanceid scribble fixation skeleton color colour "
    "overlay vis visual visualization visualisation plot figure curve instance segmentationobject",
    "prediction": "pred prediction predict predicted pre result res output out sal salmap saliency "
    "saliencymap fg prob probability logit inference infer method model submit submission",
    "annotator": "rater annotator observer expert reader",
    "truth": "gt groundtruth truth annotation anno ann label true manual labelid gtfine",
    "mask": "mask seg segmentation target ref reference alpha matte",
    "photo": "image img im src jpegimage frame rgb photo input picture pic raw original stimuli",
}
_HINTS = {word + plural: hint for hint, words in _WORDS.items() for word in words.split() for plural in ("", "s")}
_SPLITS = frozenset(
    {"train", "training", "trainval", "tr", "test", "testing", "tests", "testset", "ts", "val", "valid", "validation"}
)
_DIFFICULTIES = frozenset({"seen", "unseen", "easy", "hard"})
_FILLER = _SPLITS | {
    "eval", "evaluation", "data", "dataset", "datasets", "testdataset", "set", "ground", "map", "maps", "object",
    "binary", "jpeg", "png", "jpg", "final", "all", "class", "480p", "1080p",
}  # fmt: skip
_KNOWN = _FILLER.union(_HINTS)

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_FIRST = re.compile(r"^1st(?=[-_. ])")  # The first observer's masks are the usual ones.
_VERSION = re.compile(r"[-_ ]v\d+(\.\d+)*$", re.IGNORECASE)
_MASK_WORDS = "|".join(["ground[-_ ]?truth", *(word for word, hint in _HINTS.items() if hint in MASK_HINTS)])
_ROLE_WORDS = "|".join([_MASK_WORDS, *(word for word, hint in _HINTS.items() if hint == "prediction")])
_SUFFIX = re.compile(rf"(?:[-_. ]+|(?<=[0-9]))(?:(?:{_ROLE_WORDS})[-_. ])?(?:{_MASK_WORDS})(?:_?[0-9])?$", re.I)
_PREFIX = re.compile(rf"(?:{_MASK_WORDS})(?:[-_. ]+|(?=[0-9]))", re.IGNORECASE)
_CAMEL_SUFFIX = re.compile(r"(?<=[a-z])(?:GT|GroundTruth|Masks?|Labels?|Annotations?)$")


class Meaning(NamedTuple):
    hint: Hint | None
    is_plain: bool  # The name says nothing else, so it is not a method's or a dataset's.
    ends_in_hint: bool  # as DUTS-TE-Image and gt2 do, and ImageNet does not
    split: str | None  # "val" for val_masks, as it is spelled

    def says(self, *hints: Hint | None) -> bool:
        """Return True if the name has one of these hints and nothing more. None asks for a filler, such as data."""
        return self.is_plain and self.hint in hints


@lru_cache(maxsize=65536)
def meaning(name: str) -> Meaning:
    tokens = re.split(f"[{SEPARATORS}]", _FIRST.sub("", name))
    spelled = [word for token in tokens for word in ([token] if fold(token) in _KNOWN else _WORD.findall(token))]
    words = list(map(fold, spelled))
    hints = {_HINTS[word] for word in words if word in _HINTS}
    last_words = [word for word in words if not word.isdigit()][-1:]
    return Meaning(
        hint=next((hint for hint in _WORDS if hint in hints), None),
        is_plain=_KNOWN.issuperset(words),
        ends_in_hint=any(word in _HINTS for word in last_words),
        split=next((word for word in spelled if fold(word) in _SPLITS), None),
    )


def is_split(name: str) -> bool:
    """Return True for test, val2017 and Unseen. Such folders are never clips, and are not averaged together."""
    words = [fold(word) for word in _WORD.findall(name) if not word.isdigit()]
    return bool(words) and _SPLITS.union(_DIFFICULTIES).issuperset(words)


def mask_affixes(name: str) -> tuple[str, str]:
    """Return the prefix or the suffix that calls a file a mask, as in mask_0001 and 0001_gt."""
    if (suffix := _SUFFIX.search(name)) and suffix.start():
        return "", suffix[0]
    prefix = _PREFIX.match(name)
    return prefix[0] if prefix and prefix.end() < len(name) else "", ""


def without_mask_word(name: str) -> str:
    """Return 0001 for mask_0001, DUTS-TE for DUTS-TE-Mask, Shadow for ShadowMasks, and other names as they are."""
    prefix, suffix = mask_affixes(name)
    return name.removeprefix(prefix).removesuffix(suffix) if prefix or suffix else _CAMEL_SUFFIX.sub("", name)


def without_version(name: str) -> str:
    """Return COD10K for COD10K-v3."""
    return _VERSION.sub("", name) or name

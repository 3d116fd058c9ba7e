"""What the words in folder and file names suggest. They only suggest: the pixels may overrule them."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from evaluator.inputs.names import fold

Hint = Literal["other", "prediction", "truth", "mask", "photo"]
MASK_HINTS: tuple[Hint, ...] = ("truth", "mask")

# In a name with several, the earlier hint wins: GT_Edge is no mask, and pred_masks are predictions.
# "truth" is only ever said of masks, "mask" of predictions too.
_WORDS: dict[Hint, str] = {
    "other": "edge boundary boundaries contour depth thermal flow instance instanceid scribble fixation skeleton "
    "overlay vis visual visualization visualisation plot figure curve",
    "prediction": "pred prediction predict predicted pre result res output out sal salmap saliency "
    "saliencymap fg prob probability logit inference infer method model submit submission",
    "truth": "gt groundtruth truth annotation anno ann label true manual rater annotator labelid",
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
    "binary", "jpeg", "png", "jpg", "final", "all", "class",
}  # fmt: skip

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[^\W_A-Za-z]+")
_FIRST = re.compile(r"^1st(?=[-_. ])")  # The first observer's masks are the usual ones.
_VERSION = re.compile(r"[-_ ]v\d+(\.\d+)*$", re.IGNORECASE)
_MASK_ENDINGS = tuple(word for word, hint in _HINTS.items() if hint in MASK_HINTS)
_MASK_WORDS = "|".join(["ground[-_ ]?truth", *_MASK_ENDINGS])
_MASK_SUFFIX = re.compile(rf"(?:[-_. ]+|(?<=[0-9]))(?:{_MASK_WORDS})$", re.IGNORECASE)
_MASK_PREFIX = re.compile(rf"(?:{_MASK_WORDS})(?:[-_. ]+|(?=[0-9]))", re.IGNORECASE)
_CAMEL_MASK_SUFFIX = re.compile(r"(?<=[a-z])(?:GT|GroundTruth|Masks?|Labels?|Annotations?)$")


class Meaning(NamedTuple):
    hint: Hint | None
    is_plain: bool  # The name says nothing else, so it is not a method's or a dataset's.
    ends_in_hint: bool  # as DUTS-TE-Image and gt2 do, and ImageNet does not
    split: str | None  # "val" for val_masks, as it is spelled
    words: int

    @property
    def is_filler(self) -> bool:
        return self.is_plain and self.hint is None

    def says(self, *hints: Hint) -> bool:
        return self.is_plain and self.hint in hints


@lru_cache(maxsize=65536)
def meaning(name: str) -> Meaning:
    spelled = _WORD.findall(_FIRST.sub("", name))
    words = [fold(name)] if fold(name) in _HINTS else list(map(fold, spelled))
    hints = {_HINTS[word] for word in words if word in _HINTS}
    is_plain = bool(words) and all(word in _HINTS or word in _FILLER for word in words)
    splits = [word for word in spelled if is_plain and fold(word) in _SPLITS]
    return Meaning(
        hint=next((hint for hint in _WORDS if hint in hints), None),
        is_plain=is_plain,
        ends_in_hint=any(word in _HINTS for word in [word for word in words if not word.isdigit()][-1:]),
        split=splits[0] if splits else None,
        words=len(spelled),
    )


def names_a_split(name: str) -> bool:
    """As test, val2017 and Unseen do. Such folders are never clips, and are not averaged together."""
    words = [fold(word) for word in _WORD.findall(name) if not word.isdigit()]
    return meaning(name).split is not None or (bool(words) and _SPLITS.union(_DIFFICULTIES).issuperset(words))


def without_mask_word(name: str) -> str:
    """0001 for mask_0001 or 0001_gt, DUTS-TE for DUTS-TE-Mask; other names are returned as they are."""
    if name.lower().endswith(_MASK_ENDINGS) and (suffix := _MASK_SUFFIX.search(name)):
        return name[: suffix.start()] or name
    if prefix := _MASK_PREFIX.match(name):
        return name[prefix.end() :] or name
    return name


def folder_without_mask_word(name: str) -> str:
    """As `without_mask_word`, and Shadow for ShadowMasks."""
    bare = without_mask_word(name)
    return bare if bare != name else _CAMEL_MASK_SUFFIX.sub("", name)


def without_version(name: str) -> str:
    """COD10K for COD10K-v3."""
    return _VERSION.sub("", name) or name

"""Whether files that pair with the masks are predictions, photos or neither.

A word alone never decides against the pixels, and whatever stays in doubt is said.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evaluator.inputs.files.listing import Role
from evaluator.inputs.layout.appearance import Look
from evaluator.inputs.layout.detection.affixes import EXACT
from evaluator.inputs.layout.detection.branches import Branch
from evaluator.inputs.layout.detection.claims import Masks, Word
from evaluator.inputs.layout.detection.matching import MatchedFolder, Variant
from evaluator.inputs.layout.detection.vocabulary import MASK_HINTS, meaning
from evaluator.metrics.resemblance import Fit, Oddity


@dataclass(frozen=True)
class Ruling:
    role: Role
    why_left_out: str | None = None
    doubt: str | None = None
    is_rival: bool = False  # They might be the masks just as well.


_METHOD = Ruling("prediction")
_PHOTOS = Ruling("photo")
_BY_COLOUR = Ruling("photo", doubt="Taken as photos because they are in colour.")
_BY_NAME = Ruling("ignored", "Its name says that these are neither predictions nor the masks to use.")
_BESIDE_THE_GIVEN = Ruling("ignored", "These lie beside the masks that were given.")
RIVAL = Ruling("ignored", "These may be masks too, and others were taken.", is_rival=True)
_WHY_NO_METHOD: Mapping[Oddity, str] = {
    "copy": "These are a copy of the masks.",
    "unlike": "These do not resemble the masks, and the predictions lie elsewhere.",
    "trimap": "These have three values, like trimaps.",
    "sliver": "These cover a sliver of each object, like outlines or scribbles.",
    "photo": "These look like grey photos.",
}


def _are_photos_by_colour(branch: Branch) -> bool:
    """Among results, pictures in colour are heat maps unless a word says otherwise."""
    wording = branch.wording
    return bool(wording.hint or branch.first.is_mixed or not wording.is_among_results) and branch.look == Look.PHOTO


def _fit(branch: Branch) -> Fit:
    return Fit.NONE if branch.likeness.oddity else branch.likeness.fit


def _is_gathered(branch: Branch) -> bool:
    """Under results/ or the like, or given as predictions. A folder model_1 gathers nothing."""
    names = (*branch.first.alignment.rest, "".join(branch.first.affixes))
    return branch.source.role == "prediction" or any(meaning(name).says("prediction") for name in names)


def _is_spoken_against(branch: Branch) -> bool:
    hint, bar, _ = branch.wording
    if hint in ("photo", "other"):
        # UNet_RGB and pred/Edge are methods if their files look it. A plain word takes more.
        return bar != Fit.NONE and (branch.wording.is_plain or _fit(branch) < bar)
    return hint == "truth" and bar != Fit.FAIR


class _Court:
    def __init__(self, branches: Sequence[Branch]) -> None:
        self._branches = branches
        # Nothing but the pixels could speak against these.
        self._presumed = [
            branch
            for branch in branches
            if branch.source.role in (None, "prediction")
            and not (branch.is_the_masks or _are_photos_by_colour(branch) or _is_spoken_against(branch))
        ]
        self._farthest = min((branch.nearness for branch in self._presumed), default=None)
        self._has_other_shapes = not all(branch.is_parallel for branch in self._presumed)
        self._with_results = {branch.source for branch in self._presumed if _is_gathered(branch)}

    def _is_in_the_dataset(self, branch: Branch) -> bool:
        """It lies with the masks, where helper folders do, while a method lies farther away."""
        is_nearer = self._farthest is not None and branch.nearness > self._farthest
        return is_nearer and not branch.wording.is_among_results

    def _lies_apart(self, branch: Branch) -> bool:
        """The methods are gathered somewhere else."""
        if branch.wording.is_among_results:
            return False
        if branch.source is not branch.first.masks.series.source and not branch.first.masks.is_given:
            return False  # It was added to be scored.
        is_like_the_masks = branch.is_parallel and self._has_other_shapes
        return self._is_in_the_dataset(branch) or is_like_the_masks or bool(self._with_results)

    def _is_well_named(self, masks: Masks) -> bool:
        """GT-Net is called masks just as ShadowMasks is, but only that has photos beside it."""
        photos = (one for one in self._branches if one.is_parallel and one.look == Look.PHOTO)
        return masks.is_given or not masks.claim.word.is_in_name or any(photos)

    def _is_only_output(self, branch: Branch) -> bool:
        """As results/Net/images is, with nothing beside it."""
        parent = branch.first.alignment.rest[:-1]
        siblings = (one for one in self._presumed if one.source is branch.source)
        is_alone = not any(one.first.alignment.rest[: len(parent)] == parent for one in siblings)
        return branch.wording.is_among_results and is_alone

    def _called_truth(self, branch: Branch) -> Ruling:
        if (branch.look or Look.TWO_VALUED) < Look.NEARLY_TWO_VALUED:
            return _METHOD
        if self._is_only_output(branch) and not branch.likeness.is_copy:
            return _METHOD
        is_settled = branch.first.masks.is_given or branch.wording.is_among_results or branch.likeness.oddity
        return _BY_NAME if is_settled else RIVAL

    def _called_photos_or_other(self, branch: Branch) -> Ruling:
        wording = branch.wording
        by_name = _PHOTOS if wording.hint == "photo" else _BY_NAME
        fit = _fit(branch)
        bar = Fit.WEAK if self._is_only_output(branch) else wording.bar
        if fit >= bar and not self._lies_apart(branch):
            return replace(_METHOD, doubt="Scored as a method despite its name, because it looks like predictions.")
        if fit >= (Fit.STRONG if wording.is_plain else Fit.WEAK):
            return replace(by_name, doubt="Not scored, because of its name, though it resembles the masks.")
        return by_name

    def _no_method(self, branch: Branch, oddity: Oddity) -> Ruling:
        why = _WHY_NO_METHOD[oddity]
        is_sure = oddity == "copy" or self._is_in_the_dataset(branch) or branch.first.is_mixed
        doubt = None if is_sure else f"Not scored. {why}"
        is_photo = oddity == "photo" or (branch.look == Look.SOFT and branch.likeness.background > 0.25)
        return Ruling("photo", doubt=doubt) if is_photo else Ruling("ignored", why, doubt)

    def _two_valued(self, branch: Branch) -> Ruling:
        """Binary predictions and a second annotation look alike, so only names and places tell them apart."""
        masks = branch.first.masks
        has_company = len(self._presumed) > 1
        is_called_masks = branch.wording.hint in MASK_HINTS
        are_masks_guessed = masks.claim.word == Word.NONE and not masks.is_given
        has_results_too = branch.source in self._with_results
        if self._is_in_the_dataset(branch) and (are_masks_guessed or is_called_masks or has_results_too):
            return _BESIDE_THE_GIVEN if masks.is_given else RIVAL
        is_rival = are_masks_guessed or (is_called_masks and branch.wording.is_plain and has_company)
        if is_rival and not (masks.is_given or branch.likeness.is_copy):
            return replace(_METHOD, is_rival=True)
        is_well_named = bool(branch.first.alignment.shared) or self._is_well_named(masks)
        if self._lies_apart(branch) or (is_called_masks and has_company) or not is_well_named:
            return replace(_METHOD, doubt="Scored as a method, though it might be a second set of masks.")
        return _METHOD

    def _unremarkably_named(self, branch: Branch) -> Ruling:
        if branch.wording.is_among_results:
            return _METHOD
        if self._lies_apart(branch) and (oddity := branch.likeness.oddity):
            return self._no_method(branch, oddity)
        if branch.look == Look.TWO_VALUED:
            return self._two_valued(branch)
        if self._is_in_the_dataset(branch) and (branch.likeness.fit <= Fit.WEAK or not branch.likeness.background):
            return replace(_METHOD, doubt="Scored as a method, though it lies with the masks and may be a helper.")
        return _METHOD

    def rule(self, branch: Branch) -> Ruling:
        source, hint = branch.source, branch.wording.hint
        if source.is_stated:
            return _METHOD if source.role == "prediction" else _PHOTOS
        if source.role == "photo":
            return _BY_NAME if branch.wording.is_plain and hint != "photo" else _PHOTOS
        if branch.is_the_masks:
            is_all_that_was_given = source.role == "prediction" and all(b.source is not source for b in self._presumed)
            return _METHOD if is_all_that_was_given else Ruling("ignored", "These are the masks.")
        if _are_photos_by_colour(branch):
            if hint == "other":
                return _BY_NAME
            is_sure = hint == "photo" or branch.first.is_mixed or source.role == "mask"
            return _PHOTOS if is_sure or self._is_in_the_dataset(branch) else _BY_COLOUR
        if source.role == "mask":
            is_photo = hint == "photo" or (branch.first.is_mixed and branch.look == Look.SOFT and hint is None)
            return _PHOTOS if is_photo else _BESIDE_THE_GIVEN
        if _is_spoken_against(branch):
            return self._called_truth(branch) if hint == "truth" else self._called_photos_or_other(branch)
        return self._unremarkably_named(branch)


def _is_said_to_be_photos(branch: Branch) -> int:
    """2 by the user, 1 by its names or by lying among the masks."""
    return 2 if branch.source.role == "photo" else int(branch.wording.hint == "photo" or branch.first.is_mixed)


def _with_one_set_of_photos(rulings: Mapping[Branch, Ruling]) -> dict[Branch, Ruling]:
    """The given photos, else those that are called so and lie nearest to the masks."""
    photos = [branch for branch, ruling in rulings.items() if ruling.role == "photo"]
    photos.sort(
        key=lambda branch: (_is_said_to_be_photos(branch), branch.look == Look.PHOTO, branch.nearness), reverse=True
    )
    are_sure = bool(photos) and _is_said_to_be_photos(photos[0])
    changed = dict(rulings)
    covered: set[tuple[Masks, str]] = set()
    for branch in photos:
        images = {(match.masks, match.image) for match in branch.matches} if len(photos) > 1 else set()
        if rulings[branch] is _BY_COLOUR and are_sure and not branch.likeness.is_unlike:
            changed[branch] = _METHOD  # The photos are elsewhere, so these are maps in colour.
        elif images and images <= covered:
            changed[branch] = Ruling("ignored", "These look like photos, and others are used.", rulings[branch].doubt)
        else:
            covered |= images
    return changed


def rule_on(branches: Sequence[Branch]) -> dict[Branch, Ruling]:
    court = _Court(branches)
    return _with_one_set_of_photos({branch: court.rule(branch) for branch in branches})


def settle_variants(folder: MatchedFolder, rulings: Mapping[Variant, Ruling]) -> None:
    """In a folder with whole names and affixed ones, the whole names win unless they are few."""
    predictions = [variant for variant in folder.variants if rulings[variant].role == "prediction"]
    exact = [variant for variant in predictions if variant.affixes == EXACT]
    affixed = [variant for variant in predictions if variant.affixes != EXACT]
    exact_matches = [match for variant in exact for match in variant.matches]
    strays = [*folder.strays, *(match.file for match in folder.lone)]
    if exact and 2 * len(exact_matches) >= max((len(variant.matches) for variant in affixed), default=0):
        exact[0].extras = [*(match for variant in affixed for match in variant.matches), *folder.lone]
        strays = folder.strays
        dropped = affixed
    else:
        strays += [match.file for match in exact_matches]
        dropped = exact
    folder.variants = [variant for variant in folder.variants if variant not in dropped]
    # A file without a mask is reported with the variant that it is named like.
    by_fit = sorted(folder.variants, key=lambda v: (-len("".join(v.affixes)), rulings[v].role != "prediction"))
    for file in strays:
        next((variant for variant in by_fit if variant.fits(file.stem)), by_fit[0]).strays.append(file)

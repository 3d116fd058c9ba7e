"""Step 3: say what each branch holds. A word alone never decides against the pixels, and a doubt is a question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from evaluator.advice import Message, Use
from evaluator.inputs.files.listing import Role
from evaluator.inputs.files.refs import FileRef
from evaluator.inputs.layout.detection.appearance import PAIRS, Look, Pixels
from evaluator.inputs.layout.detection.candidates import Claim, Masks
from evaluator.inputs.layout.detection.links import Link
from evaluator.inputs.layout.detection.series import Series, spread
from evaluator.inputs.layout.words import MASK_HINTS, Hint, is_split, meaning
from evaluator.inputs.names import fold, folder_key
from evaluator.inputs.problems import ProblemKind
from evaluator.metrics.resemblance import Fit, Likeness, Oddity

_MOST_WITNESSES = 3
_ODDITIES: dict[Oddity, str] = {
    "copy": "These are a copy of the masks.",
    "unlike": "These do not resemble the masks.",
    "trimap": "These have three values, like trimaps.",
    "sliver": "These cover a sliver of each object, like outlines or scribbles.",
    "photo": "These look like grey photos.",
}
_FIELDS_OF_VIEW = Message("These look like fields of view. To count only the pixels in them, give ", Use("region"), ".")


class Branch:
    """The series that differ only in their dataset and clip, with each kind of evidence on what they hold."""

    def __init__(self, links: Sequence[Link], pixels: Pixels) -> None:
        self.links = links
        self.pixels = pixels
        self.series: Series = links[0].series
        self.masks: Masks = links[0].masks
        self.names = [name for name in links[0].rest[self.series.above :] if name]

    @cached_property
    def word(self) -> Hint | None:
        """What the last of its names that is only a word for some role says, unless that is "prediction"."""
        meanings = [meaning(name.rstrip("0123456789")) for name in self.names]
        hints = [said.hint for said in meanings if said.is_plain and said.hint]
        return hints[-1] if hints and hints[-1] != "prediction" else None

    @cached_property
    def is_among_results(self) -> bool:
        is_given = self.series.source.role == "prediction"
        return is_given or any(
            said.hint == "prediction" and (said.is_plain or said.ends_in_hint) for said in map(meaning, self.names)
        )

    @property
    def is_beside_the_masks(self) -> bool:
        return self.series.is_beside(self.masks.series)

    @property
    def nearness(self) -> int:
        """2 in the masks' own folder, 1 beside it, and else 0."""
        return self.is_beside_the_masks + (self.series.parts[:-1] == self.masks.series.parts[:-1])

    @property
    def is_named_after_the_masks(self) -> bool:
        """As gt_old is."""
        return bool(self.masks.label) and any(fold(name).startswith(fold(self.masks.label)) for name in self.names)

    @property
    def is_called_masks(self) -> bool:
        """As gt2 and 2nd_manual are, and mask beside gt. Elsewhere, predictions are called masks too."""
        meanings = map(meaning, self.names)
        is_annotation = any(said.hint in ("truth", "annotator") and said.ends_in_hint for said in meanings)
        return is_annotation or (self.word == "mask" and self.is_beside_the_masks)

    @cached_property
    def look(self) -> Look | None:
        return self.pixels.look(self.series)

    @cached_property
    def pairs(self) -> list[tuple[FileRef, FileRef]]:
        return [pair for link in spread(self.links, PAIRS) for pair in link.pairs]

    @cached_property
    def likeness(self) -> Likeness:
        return self.pixels.likeness(self.pairs)

    @property
    def is_test_split(self) -> bool:
        """As MVTec AD's photos are: in test, beside ground_truth, and like those with a folder for each defect."""
        has_its_names = (self.masks.label, self.names) == ("ground_truth", ["test"])
        return has_its_names and len(self.masks.place) > self.masks.marker and self.look != Look.FLAT

    @property
    def is_field_of_view(self) -> bool:
        return self.likeness.is_unlike and self.look == Look.FLAT and self.pixels.show_one_region(self.series)

    @property
    def is_of_another_split(self) -> bool:
        own = {fold(split) for name in self.names if (split := meaning(name).split)}
        of_masks = {fold(name) for name in self.masks.place if is_split(name)}
        return bool(own and of_masks) and own.isdisjoint(of_masks) and self.likeness.fit < Fit.FAIR

    def likeness_to(self, other: "Branch") -> Likeness:
        """Return its likeness to another branch's files of the same images."""
        own = {link.masks for link in self.links}
        links = spread([link for link in other.links if link.masks in own], PAIRS)
        theirs = {mask: file for link in links for file, mask in link.pairs}
        shared = {link.masks for link in links}
        pairs = [pair for link in self.links if link.masks in shared for pair in link.pairs]
        return self.pixels.likeness([(file, theirs[mask]) for file, mask in pairs if mask in theirs])


@dataclass(frozen=True)
class Verdict:
    role: Role
    why: str = ""  # it is left out, or in doubt
    is_sure: bool = True  # If not, a method may be none, and what is left out may be a method.
    kind: ProblemKind = "left_out"
    may_be_masks: bool = False


_METHOD = Verdict("prediction")
_PHOTOS = Verdict("photo")


def _by_itself(branch: Branch) -> Verdict | None:
    """Return the verdict on a branch that is given as, or plainly is, something other than a method."""
    source = branch.series.source
    if source.is_stated:
        return _METHOD if source.role == "prediction" else _PHOTOS
    if source.role == "photo":
        return _PHOTOS if branch.word in (None, "photo") else Verdict("ignored", "These are not called photos.")
    if source.role == "mask" and branch.is_among_results:
        return Verdict("ignored", "These are called predictions, in a source that was given for its masks.")
    if branch.is_among_results and not branch.word and not branch.series.twin_extension:
        return None  # Results in colour are heat maps, which scoring names.
    if branch.is_test_split and source.role != "prediction":
        return _PHOTOS
    if branch.is_of_another_split:
        return Verdict("ignored", "These are of another split than the predictions.")
    is_with_the_masks = branch.series.parts == branch.masks.series.parts
    if is_with_the_masks and branch.word in MASK_HINTS and _coverage(branch) < 0.5:
        return Verdict("ignored", "Its image has another mask, which is used.", kind="duplicate")
    is_grey_photo = branch.look == Look.SOFT and (branch.word == "photo" or (is_with_the_masks and not branch.names))
    if branch.look == Look.PHOTO or (is_grey_photo and branch.likeness.fit < Fit.FAIR):
        return Verdict("ignored", "These are pictures to look at.") if branch.word == "other" else _PHOTOS
    if branch.is_field_of_view:
        return Verdict("ignored", _FIELDS_OF_VIEW)
    return None


def _is_side_output(branch: Branch, others: Iterable[Branch]) -> bool:
    """Return True for results/A/edge beside results/A/pred."""
    siblings = (other for other in others if other.series.is_beside(branch.series) and len(other.names) > 1)
    return any(
        other.names[:-1] == branch.names[:-1] and meaning(other.names[-1]).says("prediction", "mask")
        for other in siblings
    )


def _among_results(branch: Branch, others: Sequence[Branch]) -> Verdict:
    if branch.word in (None, "mask", "annotator"):
        return _METHOD
    if branch.likeness.oddity and (others or branch.series.source.role is None):
        is_photo = branch.word == "photo"
        return _PHOTOS if is_photo else Verdict("ignored", _ODDITIES[branch.likeness.oddity])
    is_filed_as_masks = folder_key(branch.masks.label) in map(folder_key, branch.names)
    if branch.word == "truth":
        is_method = (is_filed_as_masks or not others) and not _is_side_output(branch, others)
        return _METHOD if is_method else Verdict("ignored", "These are called masks, and others are used.")
    if _is_side_output(branch, others):
        return Verdict("ignored", "These lie beside a method's maps, and are not called maps.", is_sure=False)
    return _METHOD


def _outside_results(branch: Branch, others: Sequence[Branch]) -> Verdict:
    """`others` are the rest of the branches that may be methods."""
    farther = [other for other in others if other.nearness < branch.nearness]
    # It lies with the masks, as a dataset's helper folders do, and the methods lie elsewhere.
    is_in_the_dataset = branch.series.source.role == "mask" or bool(farther)
    oddity = branch.likeness.oddity
    if not others and branch.series.source.role != "mask" and branch.word not in ("truth", "annotator"):
        return _METHOD if branch.word != "other" or not oddity else Verdict("ignored", _ODDITIES[oddity])
    if oddity == "photo" and is_in_the_dataset and branch.word != "other":
        return _PHOTOS
    if oddity:
        is_sure = is_in_the_dataset or oddity == "copy" or branch.word is not None
        return Verdict("ignored", _ODDITIES[oddity], is_sure)
    if (branch.is_called_masks and branch.look != Look.SOFT) or (branch.is_named_after_the_masks and is_in_the_dataset):
        return Verdict("ignored", "These are called masks too, and others are used.")
    if branch.word in ("photo", "other") or branch.series.source.role == "mask":
        why = "These are not called predictions."
        is_sure = branch.likeness.fit < Fit.STRONG or branch.series.source.role == "mask"
        return Verdict("ignored", why, is_sure) if is_in_the_dataset else Verdict("prediction", why, is_sure=False)
    if is_in_the_dataset and branch.look == Look.FLAT:
        return Verdict(
            "ignored", "These lie with the masks, and the methods lie elsewhere.", is_sure=branch.nearness == 2
        )
    # Maps that were made from the masks, such as those of distances, are exactly black around the object.
    is_unlike_a_method = branch.likeness.fit <= Fit.WEAK or not branch.likeness.background
    if is_unlike_a_method and any(other.series.source is branch.series.source for other in farther):
        return Verdict("prediction", "These lie with the masks, and the other methods elsewhere.", is_sure=False)
    return _METHOD


def _may_be_masks(branch: Branch, verdict: Verdict, others: Sequence[Branch], given: bool) -> bool:
    """Return True if the names, the values and the methods' maps all leave open that these are the masks."""
    masks, pixels = branch.masks, branch.pixels
    is_called_so = branch.word in MASK_HINTS
    if branch.series.source.role != ("mask" if given else None) or (branch.is_among_results and branch.word != "truth"):
        return False
    if verdict.role == "photo" or verdict.why == _FIELDS_OF_VIEW or (masks.claim and branch.word in ("photo", "other")):
        return False
    if branch.likeness.oddity in ("copy", "trimap", "sliver"):
        return False
    if not (branch.look == Look.FLAT or (is_called_so and branch.look == Look.STEPPED) or branch.word == "truth"):
        return False
    if branch.word == "annotator" and folder_key(masks.label).removesuffix("s") in ("gt", "groundtruth"):
        return False

    witnesses = sorted(others, key=lambda other: (not other.is_among_results, other.look == Look.FLAT))
    views = [(witness.likeness, witness.likeness_to(branch)) for witness in witnesses[:_MOST_WITNESSES]]
    if any(to_branch.leads(to_masks) for to_masks, to_branch in views):
        return True
    if any(to_masks.leads(to_branch) for to_masks, to_branch in views):
        return False
    if verdict != _METHOD:
        return True
    soft = [other for other in witnesses if other.look != Look.FLAT]
    if not branch.is_beside_the_masks and any(other.series.is_beside(branch.series) for other in soft):
        return False  # It lies as a method does, and the masks do not.
    if masks.claim == Claim.LOOSE:
        return any(other.is_beside_the_masks and other.look == Look.FLAT for other in (branch, *others))
    if masks.claim != Claim.MASK:
        return masks.claim == Claim.NONE
    # Predictions are called masks too, so the word gives way if the others look more like these.
    are_nearer = [
        other.likeness_to(branch).correlation > other.likeness.correlation for other in soft[:_MOST_WITNESSES]
    ]
    return is_called_so or pixels.look(masks.series) != Look.FLAT or (bool(soft) and all(are_nearer))


def _coverage(branch: Branch) -> float:
    return sum(len(link.series.files) for link in branch.links) / sum(len(link.spelling.files) for link in branch.links)


def _second_candidates(verdicts: dict[Branch, Verdict]) -> Iterable[Branch]:
    """In a folder with whole names and affixed ones, yield those that lose. Whole names win unless they are few."""
    by_folder: dict[object, list[Branch]] = {}
    for branch, verdict in verdicts.items():
        if verdict.role == "prediction" or not verdict.is_sure:
            by_folder.setdefault((branch.series.source, branch.series.parts), []).append(branch)
    for branches in by_folder.values():
        whole = [branch for branch in branches if not branch.series.levels[-1]]
        affixed = [branch for branch in branches if branch not in whole]
        if whole and affixed:
            yield from affixed if 2 * _coverage(whole[0]) >= max(map(_coverage, affixed)) else whole


def judge(links: Iterable[Link], pixels: Pixels) -> dict[Branch, Verdict]:
    by_branch: dict[object, list[Link]] = {}
    for link in links:
        by_branch.setdefault(link.branch, []).append(link)
    branches = [Branch(own, pixels) for own in by_branch.values()]
    verdicts = {branch: verdict for branch in branches if (verdict := _by_itself(branch))}

    def may_be_a_method(branch: Branch) -> bool:
        if branch in verdicts or branch.series.source.role == "mask":
            return verdicts.get(branch) == _METHOD
        if branch.is_among_results:
            return branch.word in (None, "mask", "annotator") or not branch.likeness.oddity
        # Against fields of view or another split's masks, every method is unlike.
        return branch.likeness.oddity in (None, "unlike") and branch.word in (None, "mask")

    presumed = list(filter(may_be_a_method, branches))
    resembling = [branch for branch in presumed if branch.is_among_results or not branch.likeness.oddity] or presumed
    for branch in branches:
        others = [other for other in resembling if other is not branch]
        is_unlike_as_all = branch in resembling and not branch.is_among_results and branch.likeness.oddity
        if branch not in verdicts:
            rule = _among_results if branch.is_among_results else _outside_results
            verdicts[branch] = rule(branch, [] if is_unlike_as_all else others)
    for branch in list(_second_candidates(verdicts)):  # Pairing reports these files.
        branches.remove(branch)

    is_given = any(branch.masks.series.source.role == "mask" for branch in branches)
    for branch in branches:
        if _may_be_masks(branch, verdicts[branch], [other for other in presumed if other is not branch], is_given):
            verdicts[branch] = replace(verdicts[branch], may_be_masks=_coverage(branch) >= 0.5)
    return {branch: verdicts[branch] for branch in branches}

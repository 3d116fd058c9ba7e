"""Which annotation files go with which, and what their datasets and methods are called."""

from collections.abc import Iterable, Mapping, Sequence

from evaluator.advice import Use
from evaluator.errors import AmbiguousInput, Reading
from evaluator.inputs.annotations.coco import CocoFile, CocoResults
from evaluator.inputs.annotations.drawing import Annotations
from evaluator.inputs.layout.affixes import shared_start
from evaluator.inputs.layout.annotation_sets import AnnotationSet
from evaluator.inputs.layout.detection.candidates import spans
from evaluator.inputs.layout.words import is_split
from evaluator.inputs.names import fold, folder_key, without_hashes
from evaluator.inputs.submissions import Submission


def pairing_keys(names: Iterable[str]) -> dict[str, str]:
    """Return each name under the key by which it pairs."""
    return {fold(short): name for name, short in without_hashes(names).items()}


def _named_in(masks: Sequence[AnnotationSet], predictions: AnnotationSet) -> list[AnnotationSet]:
    """Return the masks whose own name or split the predictions' path has, or all if it has none."""
    said = {key for name in (*predictions.place, predictions.dataset) for key in spans(name)}
    common = set.intersection(*(set(found.place) for found in masks)) if masks else set()
    own_names = ((found, [found.source.dataset, found.dataset, *set(found.place) - common]) for found in masks)
    return [found for found, names in own_names if said & {folder_key(name) for name in names if name}] or list(masks)


def _masks_of_results(results: AnnotationSet, masks: Sequence[AnnotationSet]) -> AnnotationSet | None:
    """Splits often count their images from 0 alike, so ids alone may not tell them apart."""
    assert isinstance(results.contents, CocoResults)
    files = {found: found.contents for found in masks if isinstance(found.contents, CocoFile)}
    unknown = {
        found: len(results.contents.on_file(file).unknown_ids) for found, file in files.items() if len(files) > 1
    }
    fitting = _named_in(
        [found for found in files if unknown.get(found, 0) == min(unknown.values(), default=0)], results
    )
    if len(fitting) > 1:
        readings = [
            Reading((Use("gt", found.path), Use("preds", results.path)), f"Score them against {found.where}.")
            for found in sorted(fitting, key=lambda found: "train" in found.where)
        ]
        raise AmbiguousInput(f"The ids in {results.where} fit several COCO files. Which has its masks?", readings)
    return next(iter(fitting), None)


def masks_served(
    predictions: Sequence[AnnotationSet], masks: Sequence[AnnotationSet]
) -> dict[AnnotationSet, list[AnnotationSet]]:
    """Return the masks that each set of predictions is of. One folder may serve several splits."""
    served = {}
    for found in predictions:
        if isinstance(found.contents, CocoResults):
            served[found] = list(filter(None, [_masks_of_results(found, masks)]))
        else:
            keys = pairing_keys(found.contents.images).keys()
            sharing = [
                one
                for one in masks
                if isinstance(one.contents, Annotations) and keys & pairing_keys(one.contents.images).keys()
            ]
            served[found] = _named_in(sharing, found)
    return served


def dataset_names(
    used: Sequence[AnnotationSet], served: Mapping[AnnotationSet, Sequence[AnnotationSet]]
) -> dict[AnnotationSet, str]:
    """Masks that one set of predictions serves are one dataset."""
    families = {masks: [masks] for masks in used}
    for together in served.values():
        family = list(dict.fromkeys(member for masks in together for member in families[masks]))
        families |= dict.fromkeys(family, family)
    everywhere = shared_start(masks.place for masks in used)
    are_several = len({family[0] for family in families.values()}) > 1
    names = {}
    for masks, family in families.items():
        first = family[0]
        shared = first.place[: shared_start(member.place for member in family)]
        distinct = [name for name in shared[everywhere:] if name in first.telling_names or is_split(name)]
        telling = [name for name in first.telling_names if name in shared]
        stated = first.source.dataset or first.dataset
        names[masks] = stated or (are_several and "/".join(distinct)) or next(iter(telling), first.place[0])
    return names


def submissions_of(
    predictions: Sequence[AnnotationSet],
    served: Mapping[AnnotationSet, Sequence[AnnotationSet]],
    datasets: Iterable[str],
) -> dict[AnnotationSet, Submission]:
    """A method is called by what its path says besides its dataset."""
    taken = {folder_key(name) for dataset in datasets for name in dataset.split("/")}

    def names_for(found: AnnotationSet) -> list[str]:
        own = [name for name in found.telling_names if folder_key(name) not in taken]
        inside = found.place[1:] or found.place
        given = found.source.method or (found.submission and found.submission.method)
        return [given or "/".join(own) or inside[0], "/".join([*filter(None, [given]), *inside]), found.where]

    def is_clash(found: AnnotationSet, choice: int) -> bool:
        namesakes = (other for other in predictions if other is not found and other.submission == found.submission)
        rivals = (other for other in namesakes if set(served[other]) & set(served[found]) or not served[found])
        return any(names_for(other)[choice] == names_for(found)[choice] for other in rivals)

    return {
        found: (found.submission or Submission(""))._replace(
            method=names_for(found)[next((choice for choice in (0, 1) if not is_clash(found, choice)), 2)]
        )
        for found in predictions
    }

"""Write tests/fixtures/reference-scores.json: the references' own scores on part of the sample data.

Usage: python -m scripts.make_reference_scores
"""

import json
from pathlib import Path

from benchmarks import common
from evaluator import workspace

JOBS = ("standard", "si", "msiou", "hce", "context", "context_camouflage", "surface", "nsd")
CELL = "Seabed/CentreRarity"

if __name__ == "__main__":
    pairs = [pair for pair in common.list_pairs(workspace.SAMPLE_DATA) if pair[0] == CELL]
    scores = {
        key: value for job in JOBS for own in common.run_reference(job, pairs)[1].values() for key, value in own.items()
    }
    document = {"made with": common.REFERENCES, "cell": CELL, "scores": scores}
    target = Path(__file__).resolve().parents[1] / "tests" / "fixtures" / "reference-scores.json"
    target.write_text(json.dumps(document, indent=1) + "\n")

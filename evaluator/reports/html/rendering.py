"""All HTML is made from templates, which escape whatever they are given."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from evaluator.advice import worded
from evaluator.analysis.digits import print_number
from evaluator.reports.models.comparison import print_p

TEMPLATES = Path(__file__).with_name("templates")
_ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters |= {"number": print_number, "p": print_p, "with_flags": worded, "thousands": "{:,}".format}


def render(template: str, **values: Any) -> Markup:
    return Markup(_ENVIRONMENT.get_template(f"{template}.html").render(values))

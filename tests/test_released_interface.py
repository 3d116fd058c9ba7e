"""A program written against a release keeps working. Each fixture lists what one release offered."""

import inspect
import json
import re
from functools import reduce
from importlib import import_module

import pytest
import typer

import evaluator
from evaluator.cli import app
from evaluator.metrics.registry import METRICS
from tests.support import ROOT

RELEASES = ["d5db52b"]


@pytest.fixture(params=RELEASES)
def release(request):
    return json.loads((ROOT / "tests" / "fixtures" / f"interface-{request.param}.json").read_text())


def parameters_of(dotted_name):
    function = reduce(getattr, dotted_name.split("."), evaluator)
    return {name: one for name, one in inspect.signature(function).parameters.items() if name != "self"}


def test_names_properties_and_metric_keys_remain(release):
    assert set(release["names"]) <= set(evaluator.__all__)
    assert set(release["metrics"]) <= set(METRICS)
    for owner, properties in release["properties"].items():
        assert set(properties) <= set(dir(getattr(evaluator, owner)))


def test_classes_stay_where_pickles_find_them(release):
    for name, module in release["modules"].items():
        kind = getattr(evaluator, name)
        assert getattr(import_module(module), kind.__name__) is kind


def test_parameters_keep_their_names_places_and_defaults(release):
    for call, released in release["calls"].items():
        current = parameters_of(call)
        for place, (name, kind, default) in enumerate(released):
            assert current[name].kind.name == kind, (call, name)
            if kind != "KEYWORD_ONLY":
                assert list(current)[place] == name, (call, name)
            if default is not None:
                assert repr(current[name].default) == default, (call, name)
        added = [one for name, one in current.items() if name not in [name for name, _, _ in released]]
        assert all(one.default is not one.empty for one in added), call


def test_keywords_remain(release):
    for call, keywords in release["keywords"].items():
        assert set(keywords) <= set(parameters_of(call)), call


def kind_of(flag):
    return "switch" if flag.is_flag else "values" if flag.multiple else "value"


def test_commands_keep_their_arguments_flags_and_choices(release, cli):
    commands = typer.main.get_command(app).commands
    for command, released in release["commands"].items():
        parameters = commands[command].params
        arguments = [one.name for one in parameters if one.param_type_name == "argument"]
        options = [one for one in parameters if one.param_type_name == "option"]
        flags = {flag: kind_of(one) for one in options for flag in [*one.opts, *one.secondary_opts]}
        choices = re.findall(r"[\w-]+(?=\|)|(?<=\|)[\w-]+", cli(command, "--help")[1])
        assert arguments == released["arguments"], command
        assert released["flags"].items() <= flags.items(), command
        assert set(released["choices"]) <= set(choices), command

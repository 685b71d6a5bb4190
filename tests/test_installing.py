"""What the package says that it needs, and how it is started."""

import ast
import os
import re
import signal
import subprocess
import sys
import tomllib
from importlib import import_module
from importlib.metadata import packages_distributions
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import start

lab = import_module("deskit.cli.lab")
TOP = Path(__file__).parents[1]
PROJECT = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))["project"]
USUAL = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["fast"]]
NEEDED = {canonicalize_name(r.name): r.specifier for r in map(Requirement, USUAL)}


def imported_packages():
    for path in (TOP / "deskit").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    others = set(imported_packages()) - sys.stdlib_module_names - {"deskit"}
    providers = packages_distributions()
    for_sites = {Requirement(text).name for text in PROJECT["optional-dependencies"]["site"]}
    declared = NEEDED.keys() | for_sites
    assert {name for name in others if declared.isdisjoint(map(canonicalize_name, providers[name]))} == set()


def test_conda_is_asked_for_the_same_versions_and_binder_for_one_python():
    lines = re.findall(r"^ +- (\w.*[=<>].*)$", (TOP / "environment.yml").read_text("utf-8"), re.MULTILINE)
    python, *others = (re.sub("-base|-core", "", line) for line in lines)
    assert re.fullmatch(r"python=3\.\d+", python)
    assert {canonicalize_name(r.name): r.specifier for r in map(Requirement, others)} == NEEDED


def test_versions_that_are_known_to_fail_are_ruled_out():
    assert "7.16.4" not in NEEDED["nbconvert"]
    assert "0.12" not in NEEDED["nbval"]


@pytest.mark.parametrize("module", [start, lab])
def test_on_windows_ctrl_c_is_left_to_jupyterlab(module, monkeypatch, tmp_path):
    def interrupted_child(_command):
        signal.raise_signal(signal.SIGINT)
        return 7

    monkeypatch.setattr(module, "os", SimpleNamespace(**{**vars(os), "name": "nt"}))
    monkeypatch.setattr(subprocess, "call", interrupted_child)
    monkeypatch.setattr(start, "install", lambda _extras: None)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if module is lab:
            assert CliRunner().invoke(lab.lab, [str(tmp_path)]).exit_code == 7
        else:
            with pytest.raises((SystemExit, KeyboardInterrupt), match="7"):
                start.main([])
    finally:
        signal.signal(signal.SIGINT, usual)

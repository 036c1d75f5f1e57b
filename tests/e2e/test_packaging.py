"""Moorage as it is installed, away from the checkout."""

import sys

import pytest

from tests.support.documents import ROOT
from tests.support.sandbox import run


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_a_wheel_runs_the_demo_from_anywhere(box, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(*pip, "--python", tmp_path / "venv", "install", "--no-compile", *tmp_path.glob("moorage-*.whl"))

    output = run(tmp_path / "venv/bin/moorage", "demo", "--name", box.name, cwd=tmp_path).stdout

    assert "primes below 10000000: 664579" in output
    assert "kubectl apply -f venv/lib/" in output  # its own copy of the examples
    box.kubectl("delete", "namespace", "hpc", "--wait=false")

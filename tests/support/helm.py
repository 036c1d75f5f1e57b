"""Real Helm, from conda-forge, and the chart as it is committed."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache as remembered
from pathlib import Path

import yaml

from moorage.host import cache, conda
from tests.support.sandbox import run

CHART = Path(__file__).parents[2] / "deploy" / "chart"
VERSIONS = {3: "3.19.0", 4: "4.2.0"}


def alert_rules():
    return [rule for group in yaml.safe_load((CHART / "alerts.yaml").read_text())["groups"] for rule in group["rules"]]


@remembered
def program(major):
    spec = f"kubernetes-helm=={VERSIONS[major]}"
    fetch = cache.entry("helm", spec, lambda prefix: conda.install("Helm", [spec], prefix))
    with ThreadPoolExecutor() as apart:  # the test's own loop may be running
        return apart.submit(asyncio.run, fetch).result() / "bin" / "helm"


@dataclass(frozen=True)
class Helm:
    kubeconfig: str = os.devnull
    major: int = 4

    def __call__(self, *words, values=None, **options):
        given = ["--values=-"] if values else []
        env = {"KUBECONFIG": str(self.kubeconfig), "HOME": str(program(self.major).parents[1] / "home")}
        return run(program(self.major), *words, *given, input=json.dumps(values), env=env, **options)

    def render(self, values=None, *flags):
        text = self("template", "moorage", CHART, "--kube-version=1.34.0", *flags, values=values).stdout
        return [each for each in yaml.load_all(text, yaml.CSafeLoader) if each]

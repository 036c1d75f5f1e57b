"""Pushing to a registry that misbehaves."""

import socket

import aiohttp
import pytest

from moorage.errors import MoorageError
from moorage.images import oci, registry


async def test_a_registry_that_times_out_is_said_not_to_answer(tmp_path, monkeypatch):
    archive, brief = tmp_path / "empty.tar", aiohttp.ClientTimeout(total=0.05)
    oci.write_archive(oci.Image("empty:1", [], []), ["moorage.local/empty:1"], archive)
    monkeypatch.setattr(aiohttp, "ClientTimeout", lambda **_: brief)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(MoorageError, match="it does not answer"):
        await registry.push(archive, registry.Registry(f"127.0.0.1:{silent.getsockname()[1]}"))

"""Secrets are found by their look, their place and their value, and the rest is left readable."""

import base64
import json
from urllib.parse import quote

import pytest

from moorage.doctor.redaction import REMOVED, Redactor, named_in, values_of

PLAIN = Redactor([])


@pytest.mark.parametrize(
    "text",
    [
        "StorageUser=slurm\nStoragePass=hunter2",
        "storagepass = two words hunter2",
        "JobCompPass=a#b,hunter2",
        "ldap_default_authtok = hunter2",
        "export AWS_SECRET_ACCESS_KEY='a hunter2'",
        "PASSWORD='it'\"'\"'s hunter2'",
        'secret-key = "hunter2"',
        "db_password_prod: hunter2",
        '{"password": "a \\" hunter2", "user": "me"}',
        'error: {\\"token\\":\\"hunter2\\"}',
        "{'apiKey': 'hunter2'}",
        "mysql --password hunter2 db",
        "mysql://slurm:p@ss/hunter2@db:3306/x",
        "https://hunter2@git.example.org/repository",
        "GET https://store.example.org/f?sig=hunter2&v=1 failed",
        "Authorization: Bearer hunter2",
        "X-SLURM-USER-TOKEN: hunter2",
        "sent Basic hunter2hunter2==",
        "got eyJhbGciOiJIUzI1NiJ9.hunter2.c2lnbmF0dXJl back",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2\n-----END OPENSSH PRIVATE KEY-----",
        "-----BEGIN EC PRIVATE KEY-----\nhunter2, cut short",
    ],
)
def test_what_looks_secret_is_removed(text):
    for cleaned in (PLAIN.text(text), PLAIN.log(text), PLAIN.log(json.dumps({"error": text}))):
        assert "hunter2" not in cleaned
        assert REMOVED in cleaned


@pytest.mark.parametrize(
    "text",
    [
        "AuthType=auth/slurm\nStorageHost=db\nPartitionName=all Nodes=ALL",
        "spec.slurmKeyRef: there is no Secret slurm-auth",
        "cannot reach https://10.96.0.1:443/apis/slinky.slurm.net/v1beta1/tokens",
        "moorage.local/slurm@sha256:0123",
        '{"message": "pass failed", "kind": "Token", "object": "hpc/mine"}',
    ],
)
def test_what_a_bug_report_needs_is_left(text):
    assert PLAIN.log(text) == text


def test_only_the_secret_goes():
    assert PLAIN.text("A=1\nStoragePass=x\nB=https://u:p@h/f") == f"A=1\nStoragePass={REMOVED}\nB=https://{REMOVED}@h/f"


def test_a_known_value_is_removed_however_it_is_written():
    value = 'tr0ub"dor &/é?>>'
    redactor, raw = Redactor([f"{value}\n".encode()]), value.encode()
    encoded = base64.b64encode(raw).decode().rstrip("="), base64.urlsafe_b64encode(raw).decode().rstrip("=")

    for form in (value, json.dumps(value)[1:-1], repr(raw)[2:-1], quote(value, safe=""), *encoded):
        assert redactor.text(f"<{form}>") == f"<{REMOVED}>"


def test_values_that_overlap_leave_nothing_of_either_and_short_ones_spoil_nothing():
    assert Redactor([b"abcdefgh", b"efghijkl", b"1", b""]).text("1 abcdefghijkl 1") == f"1 {REMOVED} 1"


def test_passwords_within_a_secrets_files_and_in_telling_variables_are_known():
    files = {"sssd.conf": "[x]\nldap_default_authtok = from-sssd\n", "login": '{"r":{"password":"from-login"}}'}
    secret = {"data": {name: base64.b64encode(text.encode()).decode() for name, text in files.items()}}
    pod = {"env": [{"name": "DB_PASSWORD", "value": "from-variable"}, {"name": "HOME", "value": "/shared"}]}

    redactor = Redactor([*values_of(secret), *named_in([pod])])

    assert redactor.text("from-sssd from-login from-variable /shared") == f"{REMOVED} {REMOVED} {REMOVED} /shared"


def test_objects_lose_what_is_in_a_secret_place_and_keep_their_references():
    reference = {"name": "A", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "jwt.key"}}}
    notes = {"moorage.hpc/pool": "/mnt", "example.org/note": "x", "slinky.slurm.net/storage-hash": "x"}
    container = {"env": [reference, {"name": "B", "value": "x"}], "environment": {"C": "x"}, "args": ["-px"]}
    spec = {"containers": [container], "flux": {"curveCert": "x", "mungeSecret": "munge"}, "token": "x"}
    manifest = {"kind": "Any", "metadata": {"annotations": notes, "managedFields": [{}]}, "spec": spec}

    cleaned = PLAIN.manifest(manifest)

    expected = json.loads(json.dumps(manifest).replace('["-px"]', '"x"').replace('"x"', f'"{REMOVED}"'))
    del expected["metadata"]["managedFields"]
    assert cleaned == expected
    assert PLAIN.manifest(manifest, ours=True)["spec"]["containers"][0]["args"] == ["-px"]


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", ["key_", "://", "--", "eyJ", 'token="', "{", " "])
def test_long_repetitive_lines_do_not_hang_it(piece):
    assert PLAIN.log("{" + piece * 30_000).startswith("{")


def test_a_known_value_does_not_hide_the_look_of_an_unknown_one():
    pem = "-----BEGIN EC PRIVATE KEY-----\n{}\n-----END EC PRIVATE KEY-----"
    redactor = Redactor([b"password", pem.format("the known key").encode()])

    assert "hunter2" not in redactor.text("password=hunter2") + redactor.text(pem.format("hunter2"))

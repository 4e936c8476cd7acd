"""A private authority as most people make one. It states no key usage, which Python 3.13 refuses by default."""

import subprocess
from pathlib import Path

import trustme

AS_IN_PYTHON_3_13 = {"PYTHONPATH": str(Path(__file__).parent / "strict_tls")}


def plain_authority(name):
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "-", "-subj", f"/CN={name}"]
    both = subprocess.run(command, capture_output=True, check=True).stdout
    start = both.index(b"-----BEGIN CERTIFICATE")
    return trustme.CA.from_pem(both[start:], both[:start])

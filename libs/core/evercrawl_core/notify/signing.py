"""Keys and signatures, as Standard Webhooks has them."""

import base64
import hmac
import secrets

PREFIX = "whsec_"
MAX_LENGTH = 1000


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def clean_secret(text: str) -> str:
    """Raises ValueError, with the cause."""
    secret = text.strip()
    if not 0 < len(secret) <= MAX_LENGTH or not secret.isprintable():
        raise ValueError(f"must be 1 to {MAX_LENGTH} printable characters")
    try:
        is_a_key = bool(_key_of(secret))
    except ValueError:
        is_a_key = False
    if not is_a_key:
        raise ValueError(f"must go on in Base64 after {PREFIX}")
    return secret


def signed_headers(secret: str, message_id: str, now: float, body: bytes) -> dict[str, str]:
    signature = hmac.digest(_key_of(secret), f"{message_id}.{int(now)}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now)),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


def _key_of(secret: str) -> bytes:
    if not secret.startswith(PREFIX):
        return secret.encode()
    encoded = secret.removeprefix(PREFIX).rstrip("=")
    return base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)

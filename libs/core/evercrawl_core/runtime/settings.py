"""The `EVERCRAWL_*` variables."""

import re
import ssl
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_config_path
from pydantic import (
    Field,
    FilePath,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from evercrawl_core.errors import FatalError

KEY_FILE_NAME = "secrets.key"
Network = IPv4Network | IPv6Network
Days = Annotated[float, Field(gt=0, le=3650)]
_ADDRESS = re.compile(r"(?P<host>\[[0-9a-fA-F:]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="EVERCRAWL_", env_ignore_empty=True, frozen=True)

    kafka: str | None = None
    kafka_tls: bool = False
    kafka_ca: FilePath | None = None
    kafka_user: str | None = None
    kafka_password: SecretStr = SecretStr("")
    kafka_mechanism: Literal["SCRAM-SHA-512", "SCRAM-SHA-256", "PLAIN"] = "SCRAM-SHA-512"
    kafka_deltas: bool = True
    cassandra: str | None = None
    cassandra_ca: FilePath | None = None
    cassandra_user: str | None = None
    cassandra_password: SecretStr = SecretStr("")
    keyspace: str | None = None
    redis: str | None = None
    redis_password: SecretStr = SecretStr("")
    config_redis: str | None = None
    config_redis_password: SecretStr = SecretStr("")
    redis_ca: FilePath | None = None
    namespace: str = "evercrawl"
    state_dir: Path = Path(".evercrawl")
    key_file: Path = Field(default_factory=lambda: user_config_path("evercrawl") / KEY_FILE_NAME)
    secrets_file: Path | None = None
    allow_networks: Annotated[list[Network], NoDecode] = []
    user_agent: str | None = None
    address_rate: PositiveFloat = 50
    max_failures: NonNegativeInt = 20
    chromium: str | None = None
    browser_pages: PositiveInt = 4
    browser_sandbox: bool = True
    page_days: Days = 30
    history_days: Days | None = None
    api_token: SecretStr | None = None
    api_read_token: SecretStr | None = None

    @field_validator("kafka", "cassandra")
    @classmethod
    def _check_addresses(cls, text: str | None) -> str | None:
        if text is None:
            return None
        addresses = re.split(r"[,\s]+", text.strip(", "))
        split_addresses(",".join(addresses), 0)
        return ",".join(addresses)

    @field_validator("redis", "config_redis")
    @classmethod
    def _check_redis_url(cls, text: str | None) -> str | None:
        if text is not None and not text.startswith(("redis://", "rediss://", "unix://")):
            raise ValueError("it must be a URL such as redis://host:6379")
        return text

    @field_validator("kafka_ca", "cassandra_ca", "redis_ca")
    @classmethod
    def _check_authorities(cls, file: Path | None) -> Path | None:
        if file is not None:
            try:
                ssl.create_default_context(cafile=file)
            except OSError:
                raise ValueError("it must be a readable file of PEM certificates") from None
        return file

    @field_validator("namespace", "keyspace")
    @classmethod
    def _check_name(cls, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,47}", text):
            raise ValueError("it must be a letter, then up to 47 letters, digits, '_' or '-'")
        return text

    @field_validator("allow_networks", mode="before")
    @classmethod
    def _parse_networks(cls, text: object) -> object:
        if isinstance(text, str):
            return [ip_network(part, strict=False) for part in text.replace(",", " ").split()]
        return text

    @field_validator("user_agent")
    @classmethod
    def _check_user_agent(cls, text: str | None) -> str | None:
        if text is not None and not re.fullmatch(r"[!-~]([ -~]*[!-~])?", text):
            raise ValueError("it must be one line of ASCII, with no space at either end")
        return text

    @field_validator("api_token", "api_read_token")
    @classmethod
    def _check_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not re.fullmatch(r"[!-~]+", token.get_secret_value().strip()):
            raise ValueError("it must be ASCII, with no spaces")
        return token and SecretStr(token.get_secret_value().strip())

    def require(self, name: str) -> str:
        value: str | None = getattr(self, name)
        if value is None:
            raise FatalError(f"EVERCRAWL_{name.upper()} is not set. `evercrawl cluster` starts servers to try.")
        return value


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise FatalError(f"EVERCRAWL_{str(first['loc'][0]).upper()} is wrong: {cause}.") from None
    for server in ("kafka", "cassandra"):
        if bool(getattr(settings, f"{server}_user")) != bool(getattr(settings, f"{server}_password")):
            raise FatalError(f"EVERCRAWL_{server.upper()}_USER and EVERCRAWL_{server.upper()}_PASSWORD go together.")
    return settings


def split_addresses(text: str, default_port: int) -> list[tuple[str, int]]:
    addresses = []
    for part in text.split(","):
        match = _ADDRESS.fullmatch(part)
        if not match or int(match["port"] or 0) > 65535:
            raise ValueError(f"{part!r} is not host:port")
        addresses.append((match["host"].strip("[]"), int(match["port"] or default_port)))
    return addresses

"""One node of each server, which takes only TLS and a password."""

from uuid import uuid4

from confluent_kafka.admin import AdminClient, ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key

from evercrawl.local_cluster.process import free_ports
from support.authorities import plain_authority
from support.command import eventually
from support.manifests import cassandra_config
from support.shared_servers import UNFLUSHED_SCHEMA, DisposableServers

SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule"
KAFKA_USER, PASSWORD = "evercrawl-services", 'a "pass" word/@:'


class SecuredServers(DisposableServers):
    def __init__(self, programs, folder):
        super().__init__(programs, folder)
        self._java += [*UNFLUSHED_SCHEMA, "-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4"]
        self._pem, self._kafka_pem = folder / "server.pem", folder / "kafka.pem"
        self._kafka_port = free_ports(1, 24000)[0]
        self._authority, self.kafka_authority = _certify(self._pem), _certify(self._kafka_pem)

    def __enter__(self):
        super().__enter__()
        admin = AdminClient({"bootstrap.servers": self.variables["EVERCRAWL_KAFKA"]})
        user = UserScramCredentialUpsertion(
            KAFKA_USER, ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD.encode()
        )
        admin.alter_user_scram_credentials([user])[KAFKA_USER].result()
        self.variables = {name: value.replace("redis:", "rediss:") for name, value in self.variables.items()}
        self.variables["EVERCRAWL_KAFKA"] = f"127.0.0.1:{self._kafka_port}"
        return self

    def secrets(self):
        """As the operators make them for the production overlay, and the two that a user makes."""
        credentials = {
            "EVERCRAWL_API_TOKEN": "sesame",
            "EVERCRAWL_REDIS_PASSWORD": PASSWORD,
            "EVERCRAWL_CONFIG_REDIS_PASSWORD": PASSWORD,
            "EVERCRAWL_REDIS_CA": "/etc/evercrawl/ca.crt",
        }
        return {
            "evercrawl-services": {"password": PASSWORD},
            "evercrawl-cluster-ca-cert": {"ca.crt": self.kafka_authority},
            "evercrawl-superuser": {"username": "cassandra", "password": "cassandra"},
            "cassandra-tls": {"ca.crt": self._authority},
            "evercrawl-credentials": credentials,
            "evercrawl-authorities": {"ca.crt": self._authority},
        }

    def await_first_login(self):
        eventually(lambda: "Created default superuser" in self.cassandra[0].log.read_text())

    def renew_kafka_authority(self):
        """The broker shows the new certificate from its next start."""
        self.kafka_authority = _certify(self._kafka_pem)

    def kafka_settings(self, *arguments):
        settings = super().kafka_settings(*arguments)
        return settings | {
            "listeners": f"{settings['listeners']},SECURE://127.0.0.1:{self._kafka_port}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.secure.scram-sha-512.sasl.jaas.config": f"{SCRAM_MODULE} required;",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self._kafka_pem,
        }

    def cassandra_settings(self, *arguments):
        production = cassandra_config()["cassandra-yaml"]
        production["client_encryption_options"]["keystore"] = str(self._pem)
        return super().cassandra_settings(*arguments) | production

    def redis_listener(self, port):
        tls = ["--tls-port", str(port), "--tls-cert-file", self._pem, "--tls-key-file", self._pem]
        return ["--port", "0", *tls, "--tls-auth-clients", "no", "--requirepass", PASSWORD]


def _certify(file):
    """Writes a server's key and certificate, and returns their new authority."""
    authority = plain_authority(uuid4())
    certificate = authority.issue_cert("127.0.0.1")  # not RSA, with which Java takes ten times as long to sign
    file.write_bytes(_as_pkcs8(certificate.private_key_pem.bytes()) + certificate.cert_chain_pems[0].bytes())
    return authority.cert_pem.bytes().decode()


def _as_pkcs8(key):
    """Java reads no other."""
    return load_pem_private_key(key, None).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())

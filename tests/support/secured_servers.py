"""One node of each server, which takes only TLS and a password."""

import trustme
from confluent_kafka.admin import AdminClient, ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key

from evercrawl._local_cluster.process import free_ports
from evercrawl._local_cluster.servers import Servers

SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule"
KAFKA_USER, PASSWORD = "evercrawl-services", 'a "pass" word/@:'


class SecuredServers(Servers):
    def __init__(self, programs, folder):
        super().__init__(programs, folder, 1, short_lived=True)
        authority = trustme.CA(key_type=trustme.KeyType.RSA)
        certificate = authority.issue_cert("127.0.0.1", key_type=trustme.KeyType.RSA)
        self.authority = authority.cert_pem.bytes().decode()
        self._pem, self._kafka_port = folder / "server.pem", free_ports(1, 24000)[0]
        self._pem.write_bytes(_as_pkcs8(certificate.private_key_pem.bytes()) + certificate.cert_chain_pems[0].bytes())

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

    def kafka_settings(self, *arguments):
        settings = super().kafka_settings(*arguments)
        return settings | {
            "listeners": f"{settings['listeners']},SECURE://127.0.0.1:{self._kafka_port}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL",
            "sasl.enabled.mechanisms": "SCRAM-SHA-512",
            "listener.name.secure.scram-sha-512.sasl.jaas.config": f"{SCRAM_MODULE} required;",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self._pem,
        }

    def cassandra_settings(self, *arguments):
        tls = {
            "enabled": True,
            "optional": False,
            "keystore": str(self._pem),
            "ssl_context_factory": {"class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory"},
        }
        return super().cassandra_settings(*arguments) | {
            "authenticator": "PasswordAuthenticator",
            "client_encryption_options": tls,
        }

    def redis_listener(self, port):
        tls = ["--tls-port", str(port), "--tls-cert-file", self._pem, "--tls-key-file", self._pem]
        return ["--port", "0", *tls, "--tls-auth-clients", "no", "--requirepass", PASSWORD]


def _as_pkcs8(key):
    """Java reads no other."""
    return load_pem_private_key(key, None).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())

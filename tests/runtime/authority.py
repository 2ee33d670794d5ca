"""A certificate authority, with a server's certificate and a user's proxies, as the grid has."""

import subprocess
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from hepherd import installation

_PEM = serialization.Encoding.PEM
# RFC 3820's ProxyCertInfo, with the policy "inherit all".
_IS_PROXY = x509.UnrecognizedExtension(
    x509.ObjectIdentifier("1.3.6.1.5.5.7.1.14"), bytes.fromhex("300c300a06082b06010505071501")
)


class Authority:
    """`trusted` is a folder for X509_CERT_DIR."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.trusted = folder / "certificates"
        self.trusted.mkdir(mode=0o755, parents=True)
        self._own = _issue("authority", None, x509.BasicConstraints(ca=True, path_length=None))
        self.certificate = self._write("certificates/authority.pem", self._own[0])
        subprocess.run([installation.program("openssl"), "rehash", self.trusted], check=True)
        names = [x509.DNSName("localhost"), x509.IPAddress(ip_address("127.0.0.1"))]
        certificate, key = _issue("localhost", self._own, x509.SubjectAlternativeName(names))
        self.host_certificate = self._write("hostcert.pem", certificate)
        self.host_key = self._write("hostkey.pem", key)
        self._user = _issue("ada", self._own, x509.BasicConstraints(ca=False, path_length=None))

    def proxy(self, hours_left: int = 12) -> Path:
        certificate, key = _issue("1234", self._user, _IS_PROXY, hours_left)
        return self._write(f"proxy{hours_left}", certificate, key, self._user[0])

    def _write(self, name: str, *parts: x509.Certificate | rsa.RSAPrivateKey) -> Path:
        form, plain = serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        path = self._folder / name
        path.write_bytes(
            b"".join(
                part.public_bytes(_PEM)
                if isinstance(part, x509.Certificate)
                else part.private_bytes(_PEM, form, plain)
                for part in parts
            )
        )
        path.chmod(0o600)
        return path


type _Holder = tuple[x509.Certificate, rsa.RSAPrivateKey]


def _issue(
    name: str, issuer: _Holder | None, extension: x509.ExtensionType, hours_left: int = 24
) -> _Holder:
    key, now = rsa.generate_private_key(65537, 2048), datetime.now(UTC)
    above = (
        [*issuer[0].subject]
        if extension is _IS_PROXY
        else [x509.NameAttribute(x509.NameOID.ORGANIZATION_NAME, "test")]
    )
    subject = x509.Name([*above, x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    is_root = issuer is None
    usage = x509.KeyUsage(True, False, True, False, False, is_root, is_root, False, False)
    builder = x509.CertificateBuilder(
        subject if is_root else issuer[0].subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now - timedelta(hours=24),
        now + timedelta(hours=hours_left),
    )
    builder = builder.add_extension(usage, critical=True)
    builder = builder.add_extension(extension, critical=is_root or extension is _IS_PROXY)
    return builder.sign(key if is_root else issuer[1], hashes.SHA256()), key

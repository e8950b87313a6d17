"""A self-signed certificate, which serves as authority, server and client."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


def write_certificate(folder, *addresses):
    """For 127.0.0.1 and `addresses`. Returns the paths of the certificate and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    (folder / "tls.key").write_bytes(key.private_bytes(*form, serialization.NoEncryption()))
    name = x509.Name.from_rfc4514_string("CN=sayso-test")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, now - timedelta(hours=1), now + timedelta(days=1)
    )
    names = [x509.IPAddress(ip_address(each)) for each in ("127.0.0.1", *addresses)]
    alternatives = x509.SubjectAlternativeName(names)
    certificate = builder.add_extension(alternatives, critical=False).sign(key, hashes.SHA256())
    (folder / "tls.crt").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    return folder / "tls.crt", folder / "tls.key"

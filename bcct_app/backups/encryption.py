"""Backups in the age format (https://age-encryption.org/v1), which any age program can open.

The server holds only the public key, so it can write a backup but cannot read one.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import pyrage
from django.conf import settings
from django.core.exceptions import ValidationError

# How an age file begins: as we write it, and as `age --armor` does.
BEGINNINGS = (b"age-encryption.org/", b"-----BEGIN AGE ENCRYPTED FILE-----")
PRIVATE_KEY_PREFIX = "AGE-SECRET-KEY-"
LONGEST_KEY_FILE = 2**16


def is_encrypted(path: Path) -> bool:
    """By its content, since a file may have been given any name."""
    with path.open("rb") as file:
        return file.read(64).startswith(BEGINNINGS)


@contextmanager
def encrypting(write: Callable[[bytes], object], recipient: str) -> Iterator[IO[bytes]]:
    """A stream whose content reaches `write` encrypted. The plain text is only ever in memory."""
    recipients = [pyrage.x25519.Recipient.from_str(recipient)]
    reading_end, writing_end = os.pipe()

    def encrypt() -> None:
        with os.fdopen(reading_end, "rb") as plain:
            _Relay(plain.read, write).run(pyrage.encrypt_io, recipients)

    # pyrage wants to read and a zip wants to write, so a pipe and a thread stand between them.
    with ThreadPoolExecutor(1, "encryption") as thread:
        outcome = thread.submit(encrypt)
        try:
            with os.fdopen(writing_end, "wb") as stream:
                yield stream
        except BrokenPipeError:
            outcome.result()  # The thread knows why it stopped reading.
            raise
        outcome.result()


@contextmanager
def decrypted(path: Path, identity: Path | None) -> Iterator[IO[bytes]]:
    """A backup's zip, open for reading, whether or not the backup is encrypted.

    An encrypted one is first decrypted whole, into a file in the data folder that has no name, so
    the system frees it however the process ends. A fault of the key or of the encryption is a
    ValidationError. An OSError means that `path` cannot be read.
    """
    if not is_encrypted(path):
        with path.open("rb") as file:
            yield file
        return
    if identity is None:
        raise ValidationError(
            f"{path} is encrypted. Nothing was changed. "
            "Add --identity KEYFILE, where KEYFILE holds the private key that age-keygen made."
        )
    keys = _read_private_keys(identity)
    # Unbuffered, or after a full disk closing it would fail again and hide the explanation.
    with tempfile.TemporaryFile(dir=settings.DATA_DIR, buffering=0) as plain:
        _decrypt(path, keys, plain)
        plain.seek(0)
        yield plain


def _decrypt(path: Path, keys: list[Any], plain: IO[bytes]) -> None:
    def write(chunk: bytes) -> None:
        try:
            while chunk:
                chunk = chunk[plain.write(chunk) :]
        except OSError as error:
            raise ValidationError(
                f"Cannot decrypt {path} into {settings.DATA_DIR}: {error.strerror}. Nothing was "
                "changed. That folder needs room for a copy of the backup while it is restored."
            ) from error

    with path.open("rb") as file:
        try:
            _Relay(file.read, write).run(pyrage.decrypt_io, keys)
        except (pyrage.DecryptError, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # The system's own, not pyrage's.
                raise
            if "No matching keys" in str(error):
                raise ValidationError(
                    f"This key does not open {path}. Nothing was changed. Give the private half of "
                    "the key that BCCT_BACKUP_RECIPIENT held when the backup was made. "
                    "If this is that key, the file is damaged: try another copy of it."
                ) from None
            raise ValidationError(
                f"{path} has been cut short or altered since it was encrypted. "
                "Nothing was changed. Try another copy of it."
            ) from error


def _read_private_keys(identity: Path) -> list[Any]:
    """As age-keygen writes them: one to a line, among comments. No error quotes a line."""
    keys = []
    for line in _read_key_file(identity).splitlines():
        with suppress(pyrage.IdentityError):
            keys.append(pyrage.x25519.Identity.from_str(line.strip()))
    if not keys:
        raise ValidationError(
            f"{identity} holds no private key. Nothing was changed. Give the file that age-keygen "
            f"made, which has a whole line that begins {PRIVATE_KEY_PREFIX}1. "
            "The public key, which begins age1, cannot open a backup."
        )
    return keys


def _read_key_file(identity: Path) -> str:
    if PRIVATE_KEY_PREFIX in str(identity).upper() and not os.access(identity, os.F_OK):
        raise ValidationError(
            "--identity takes the name of a file, not the key itself. Nothing was changed. "
            "Put the key in a file, and clear it from your shell's history."
        )
    try:
        with identity.open("rb") as file:
            content = file.read(LONGEST_KEY_FILE)
    except OSError as error:
        raise ValidationError(
            f"Cannot read the key file {identity}: {error.strerror}. Nothing was changed."
        ) from error
    if content.startswith(BEGINNINGS):
        raise ValidationError(
            f"The key file {identity} is itself encrypted. Nothing was changed. If a passphrase "
            "guards it, run `age --decrypt KEYFILE | bcct restore FILE --identity /dev/stdin`."
        )
    # Notepad and PowerShell may have saved it with a byte-order mark, or as UTF-16.
    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return content.decode(encoding, errors="replace")


class _Relay:
    """Both ends of a pyrage call, keeping what they raise.

    pyrage turns an exception into text, even Ctrl-C, and ignores one from its last write. A full
    disk would then leave a file that is cut short, and no error.
    """

    def __init__(self, read: Callable[[int], bytes], write: Callable[[bytes], object]) -> None:
        self._read, self._write = read, write
        self._raised: BaseException | None = None

    def run(self, function: Callable[..., None], keys: list[Any]) -> None:
        try:
            function(self, self, keys)
        finally:
            if self._raised:
                raise self._raised from self._raised.__cause__

    def read(self, size: int) -> bytes:
        with self._keeping_error():
            return self._read(size)

    def write(self, chunk: bytes) -> int:
        with self._keeping_error():
            self._write(chunk)
        return len(chunk)

    def flush(self) -> None:
        """Whoever owns the file flushes it."""

    @contextmanager
    def _keeping_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._raised = self._raised or error
            raise

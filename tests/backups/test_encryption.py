import errno
import os
import tracemalloc

import pytest
from django.core.exceptions import ValidationError

from bcct_app.backups.encryption import decrypted, encrypting, is_encrypted
from tests.fixtures.age import make_key_pair

CHUNK = 2**16  # The format seals this much at a time, and adds 16 bytes to each.
CONTENT = os.urandom(3 * CHUNK + 100)


@pytest.fixture
def key(tmp_path):
    return make_key_pair(tmp_path / "key.txt")


@pytest.fixture
def sealed(tmp_path, key):
    path = tmp_path / "backup"
    path.write_bytes(key.encrypt(CONTENT))
    return path


def read(path, identity):
    with decrypted(path, identity) as file:
        return file.read()


@pytest.mark.parametrize("size", [0, 1, CHUNK, len(CONTENT)])
def test_age_opens_what_we_encrypt(tmp_path, key, size):
    path = tmp_path / "backup"
    with path.open("wb") as file, encrypting(file.write, key.public) as stream:
        stream.write(CONTENT[:size])
    assert is_encrypted(path)
    assert key.decrypt(path) == CONTENT[:size]


@pytest.mark.parametrize("options", [[], ["--armor"]])
def test_we_open_what_age_encrypts(sealed, key, options):
    sealed.write_bytes(key.encrypt(CONTENT, *options))
    assert read(sealed, key.file) == CONTENT


def test_a_plain_backup_needs_no_key_and_ignores_one(tmp_path):
    (tmp_path / "plain.age").write_bytes(b"PK")
    assert read(tmp_path / "plain.age", None) == b"PK"
    assert read(tmp_path / "plain.age", tmp_path / "absent") == b"PK"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_may_hold_several_keys_and_have_been_through_windows(sealed, key, encoding):
    older = make_key_pair(sealed.with_name("older.txt"))
    text = f"{older.file.read_text()}\n  {key.private}  \n"
    key.file.write_text(text, encoding=encoding, newline="\r\n")
    assert read(sealed, key.file) == CONTENT


def test_each_fault_of_the_key_has_its_own_error_and_none_quotes_a_key(tmp_path, sealed, key):
    def file(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    faults = [
        (None, "Add --identity"),
        (make_key_pair(tmp_path / "other.txt").file, "This key does not open"),
        (file("public", key.public.encode()), "holds no private key"),
        (file("mistyped", key.private[:-1].encode()), "holds no private key"),
        (file("binary", b"\xc3" + CONTENT), "holds no private key"),
        (sealed, "itself encrypted"),
        (tmp_path / "absent", "No such file"),
        (tmp_path, "Is a directory"),
        (tmp_path / key.private, "not the key itself"),
    ]
    for identity, expected in faults:
        with pytest.raises(ValidationError, match=expected) as refusal:
            read(sealed, identity)
        assert key.private[16:40] not in str(refusal.value)


def test_a_file_that_is_cut_short_or_altered_is_refused(sealed, key):
    whole = sealed.read_bytes()
    without_last_chunk = whole[: -(100 + 16)]
    altered = bytearray(whole)
    altered[CHUNK] ^= 1
    for content in (whole[:40], whole[:-1], without_last_chunk, altered, whole + b"x"):
        sealed.write_bytes(content)
        with pytest.raises(ValidationError, match="cut short or altered"):
            read(sealed, key.file)


def test_the_decrypted_copy_has_no_name_that_could_outlive_a_kill(sealed, key):
    with decrypted(sealed, key.file) as file:
        assert os.fstat(file.fileno()).st_nlink == 0


@pytest.mark.parametrize("room", [0, CHUNK, len(CONTENT)])
def test_a_failed_write_is_raised_even_if_it_is_the_last(key, room):
    written = bytearray()

    def write(chunk):
        written.extend(chunk)
        if len(written) > room:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"), encrypting(write, key.public) as stream:
        stream.write(CONTENT)


def test_a_large_backup_is_never_held_in_memory(tmp_path, key):
    path = tmp_path / "large"
    tracemalloc.start()
    try:
        with path.open("wb") as file, encrypting(file.write, key.public) as stream:
            for _ in range(50):
                stream.write(CONTENT)
        with decrypted(path, key.file) as file:
            assert file.seek(0, os.SEEK_END) == 50 * len(CONTENT)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5 * len(CONTENT)

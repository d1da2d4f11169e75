"""Downloads that are damaged, unsafe or oddly packed."""

import stat
import zipfile

import pytest
from course_kit import (
    LIBRARY,
)
from kit import FILE, GOOD, write, zipped

from grader.course.download import read_download
from grader.course.entries import Unpacker
from grader.errors import UsageError
from grader.intake import limits


def test_a_bad_entry_costs_only_its_student(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_BYTES", 100_000)
    link = zipfile.ZipInfo(f"link/{FILE}")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {
        f"good/{FILE}": GOOD,
        link: "../good",
        f"climber/../../{FILE}": GOOD,
        "huge/work.zip": bytes(200_000),
        zipfile.ZipInfo(f"damaged/{FILE}"): "# intact",
        f"video/{FILE}": GOOD,
        "video/demo.mp4": bytes(200_000),
    }
    source = write(tmp_path / "class.zip", zipped(files).replace(b"# intact", b"# broken"))
    unpacker = Unpacker(LIBRARY, tmp_path)
    read = {
        each.id: unpacker.read(each.attempts[0].files)
        for each in read_download(source, unpacker, []).students
    }
    assert {id for id, submission in read.items() if submission.sources} == {"good", "video"}
    for id, reason in {
        "link": "is a link",
        "climber": "leads out",
        "huge": "limit",
        "damaged": "damaged",
    }.items():
        assert reason in read[id].problem
    assert list(tmp_path.iterdir()) == [source]


def test_zip_names_from_other_tools(tmp_path):
    source = write(
        tmp_path / "class.zip",
        zipped({f"NuXXez\\{FILE}": GOOD, "/b.py": GOOD}).replace(b"XX", "ñ".encode()),
    )
    assert [
        each.id for each in read_download(source, Unpacker(LIBRARY, tmp_path), []).students
    ] == ["Nuñez", "b"]


@pytest.mark.parametrize(
    ("content", "message"), [(b"PK\x03\x04cut short", "as a zip"), (zipped({}), "no submissions")]
)
def test_an_unusable_download_gets_a_message(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        read_download(write(tmp_path / "class.zip", content), Unpacker(LIBRARY, tmp_path), [])

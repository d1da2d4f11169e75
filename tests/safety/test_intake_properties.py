import io
import stat
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from kit import FILE, FULL, GOOD, minekit, write, zipped
from sandbox_kit import read_results

from grader.decoding import decode
from grader.intake.limits import Refused
from grader.intake.zips import Unzipper

CODE = "def show_mines(board):\n    pass\n"
comments = st.text(st.characters(exclude_categories=("Cs", "Cc", "Cf")), max_size=30)
names = st.lists(st.text("abé []", min_size=1, max_size=4), min_size=1, max_size=4).map(
    lambda p: "/".join(p) + ".py"
)


def unzip(data):
    with tempfile.TemporaryDirectory() as folder:
        return dict(Unzipper().unzip(str(write(Path(folder, "work.zip"), data))))


@given(
    comments,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_text_survives_every_unicode_encoding(comment, encoding, newline):
    text = f"# {comment}\n{CODE * 2}"
    assert decode(text.replace("\n", newline).encode(encoding)) == text


@given(st.text("aé ü€—“ñ", max_size=20))
def test_a_comment_in_an_older_encoding_leaves_the_code_alone(comment):
    assert decode(f"# é {comment}\n{CODE}".encode("cp1252")).endswith(f"\n{CODE}")


@pytest.mark.parametrize("drawn", ["┌─┬─┐│ │", "■□■□■□", "5 €", "💣", "#-#-#-#|||"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_drawing_is_not_taken_for_another_encoding(drawn, encoding):
    assert decode(f"print('{drawn}')\n".encode(encoding)) == f"print('{drawn}')\n"


@given(
    st.sampled_from(["", "utf-7", "unicode_escape", "hex", "idna", "utf-16", "undefined", "gbk"]),
    st.binary(),
)
def test_any_bytes_give_clean_text(declared, data):
    text = decode((f"# coding: {declared}\n#\\ud800".encode() if declared else b"") + data)
    assert b"\r" not in text.encode("utf-8")


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1251", "Иван"), ("shift_jis", "山田"), ("mac_roman", "José")]
)
def test_a_coding_declaration_is_obeyed_unless_the_file_is_utf8(encoding, name):
    text = f"#!/usr/bin/python\n# -*- coding: {encoding} -*-\n# Name: {name}\n"
    assert decode(text.encode(encoding)) == decode(text.encode()) == text


@given(st.dictionaries(names, st.binary(max_size=50), max_size=5))
def test_an_honest_zip_reads_back(files):
    assert unzip(zipped(files)) == files


@given(
    st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=8),
    st.integers(0, 3),
)
def test_a_damaged_zip_is_refused_or_read_truly(changes, cut):
    data = bytearray(zipped({f"hw/{FILE}": CODE, "in.zip": zipped({"a.py": CODE})}))
    for place, byte in changes:
        data[place % len(data)] = byte
    try:
        files = unzip(bytes(data[: len(data) - cut]))
    except Refused:
        return
    assert set(files.values()) <= {CODE.encode(), b""}


@given(st.lists(st.sampled_from(["..", ".", "a", "", "C:"]), max_size=4), st.sampled_from("/\\"))
def test_no_name_leads_outside(parts, separator):
    assume(".." in parts or parts[:1] in ([""], ["C:"]))
    with pytest.raises(Refused, match="outside"):
        unzip(zipped({separator.join([*parts, FILE]): CODE}))


def with_entry(**attributes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(FILE, GOOD)
        for name, value in attributes.items():
            setattr(archive.getinfo(FILE), name, value)
    return buffer.getvalue()


def nested(depth):
    return zipped({"in.zip": nested(depth - 1)} if depth > 1 else {FILE: GOOD})


REFUSED = {
    "damaged": lambda: nested(1)[:-30],
    "password": lambda: with_entry(flag_bits=1),
    "link": lambda: with_entry(external_attr=(stat.S_IFLNK | 0o777) << 16),
    "unusual": lambda: with_entry(compress_type=zipfile.ZIP_BZIP2),
    "unpacks to more than 50 MB": lambda: with_entry(file_size=2**31),
    "more than 3 deep": lambda: nested(4),
    "more than 20 deep": lambda: zipped({"d/" * 20 + FILE: GOOD}),
    "more than 2000 files": lambda: zipped({f"{n}.png": "" for n in range(2001)}),
    "more than 100000 entries": lambda: b"PK\x01\x02" * 100_001,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_bad_archives_are_refused_with_the_reason(reason):
    with pytest.raises(Refused, match=reason):
        unzip(REFUSED[reason]())


def test_a_bad_archive_costs_its_own_student_alone(tmp_path):
    reasons = ["damaged", "password", "link", "unpacks to more than 50 MB", "more than 3 deep"]
    for number, reason in enumerate(reasons):
        write(tmp_path / "class" / f"bad{number}.zip", REFUSED[reason]())
    write(tmp_path / "class" / "good.zip", nested(3))
    assert (
        minekit("grade", tmp_path / "class", "--out", tmp_path / "out", "--jobs", 1).returncode == 0
    )
    results = read_results(tmp_path / "out")
    assert results["good"].score == FULL
    for number, reason in enumerate(reasons):
        assert (
            results[f"bad{number}"].status == "missing"
            and reason in results[f"bad{number}"].message
        )


def test_a_false_size_does_not_lift_the_limit():
    with pytest.raises(Refused, match="damaged"):
        unzip(with_entry(file_size=10))

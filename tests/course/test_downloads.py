"""Reading the download of each LMS and saved mail, even if damaged, unsafe or oddly packed."""

import json
import stat
import zipfile

import pytest
from course_kit import DUE, blackboard_attempt, mailed, run, signed, work, zipped_or_not
from kit import FILE, GOOD, Refused, write, zipped

from grader.intake import limits


def graded_file(graded, id):
    return graded.students[id]["listings"][0]["file"]


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@zipped_or_not
@pytest.mark.parametrize("wrapper", ["", "week 6/"])
def test_canvas(tmp_path, packed, wrapper):
    names = [
        "okaformira_4021_88310_lab1-2.py",
        "okaformira_4022_88312_lab1.py",
        "núñezjosé_LATE_4023_88313_lab_1_2.py",
        "team_7_4024_88314_lab1.py",
        "LATE_anon_x7Qp2_88315_lab1.py",
        "leesam_4025_text.html",
        "handed-over.py",
    ]
    files = {wrapper + name: GOOD for name in names}
    graded = run(
        tmp_path, files | {f"{wrapper}okaformira_4021_88311_tools-1.py": ""}, packed=packed
    )
    ids = {"4021", "4022", "4023", "4024", "4025", "anon_x7Qp2", "handed-over"}
    assert graded.each("submitted") == dict.fromkeys(ids)
    assert graded_file(graded, "4021") == "lab1.py"
    assert {id for id in ids if "late" in graded.flags(id)} == {"4023", "anon_x7Qp2"}
    feedback = graded.feedback().keys()
    assert {"team7_4024_88314_feedback.txt", "anon_x7Qp2_88315_feedback.txt"} < feedback
    assert "yourself: leesam (4025); handed-over\n" in graded.told


def test_the_later_of_two_canvas_uploads_with_one_name_is_graded(tmp_path):
    files = {f"a_401_99_{FILE}": work(1) * 2, "a_401_100_minesweeper_library-1.py": work(2)}
    graded = run(tmp_path, files)
    assert graded.each("score") == {"401": 2}
    assert f"earlier upload 99/{FILE}" in str(graded.flags("401"))


@zipped_or_not
def test_moodle_in_all_its_layouts(tmp_path, packed):
    names = [
        f"Mira Okafor_731_assignsubmission_file_/{FILE}",
        f"Mira Okafor_732_assignsubmission_file/{FILE}",
        "José Núñez_733_assignsubmission_file_lab_1.py",
        "José Núñez_733_assignsubmission_onlinetext/text.html",
        f"Participant_734_assignsubmission_file/{FILE}",
        f"Default group_assignsubmission_file/{FILE}",
    ]
    graded = run(tmp_path, dict.fromkeys(names, work(1)), packed=packed)
    assert graded.each("name") == {
        "731": "Mira Okafor",
        "732": "Mira Okafor",
        "733": "José Núñez",
        "734": "",
        "Default group": "Default group",
    }
    assert graded_file(graded, "733") == "lab_1.py"


@zipped_or_not
def test_blackboard_goes_by_its_receipts(tmp_path, packed):
    files = blackboard_attempt("Mira Okafor", "m_okafor", 6, work(6))
    files |= blackboard_attempt("Mira Okafor", "m_okafor", 5, work(5))
    files |= blackboard_attempt("José Núñez", "jn", 6, GOOD, saved_as="xid-5512_1.py")
    files["Lab_1_s_lee_attempt_2026-03-04-10-30-00_lab.py"] = work(1)
    graded = run(tmp_path, files, None, "--due", DUE, packed=packed)
    assert graded.each("name") == {"m_okafor": "Mira Okafor", "jn": "José Núñez", "s_lee": ""}
    assert graded.each("score")["m_okafor"] == 6
    assert graded.each("submitted")["m_okafor"] == "2026-03-06T21:05:33-05:00"
    assert graded.each("submitted")["s_lee"] == "2026-03-04T10:30:00-05:00"
    assert graded_file(graded, "jn") == FILE


@zipped_or_not
def test_brightspace_orders_attempts_by_time(tmp_path, packed):
    names = [
        f"30411-7755 - de Vries Jan - Mar 6, 2026 905 PM/{FILE}",
        f"30411-7755 - de Vries Jan - Mar 6, 2026 115 PM/{FILE}",
        f"30412-7755 - Mira Okafor - Mar 10, 2026 1205 AM/{FILE}",
        f"30412-7755 - Mira Okafor - Mar 6, 2026 905 PM/{FILE}",
        "30413-7755 - jn4 José Núñez-Lee - Mar 6, 2026 1010 AM - lab - final.py",
        f"30414-7755 - Sam Lee - 6 maaliskuuta 2026 1010/{FILE}",
        f"30414-7755 - Sam Lee - 10 maaliskuuta 2026 1010/{FILE}",
        "index.html",
    ]
    files = {name: work(score) for score, name in enumerate(names)}
    graded = run(tmp_path, files, packed=packed, tables=["student,comment\njn4,Hi\n"])
    assert [graded.each("score")[id] for id in ("30411", "30412")] == [0, 2]
    assert sorted(graded.each("name").values()) == [
        "José Núñez-Lee", "Mira Okafor", "Sam Lee", "de Vries Jan",
    ]  # fmt: skip
    assert (graded_file(graded, "30413"), graded.each("comment")["30413"]) == (
        "lab - final.py",
        "Hi",
    )
    assert list(graded.flags("30414")) == ["attempt-order"]


@pytest.mark.parametrize(
    "name",
    [
        "1-2 - Ana Ruiz-Lee- Mar {}, 2026 905 AM - lab-1.py",
        "1-2 - Ana Ruiz-Lee- Mar {}, 2026 905 AM- lab-1.py",
        "1-2 - Ana Ruiz-Lee -Mar {}, 2026 9:05 AM/lab-1.py",
        "1-2- Ana Ruiz-Lee-{} March 2026 0905/lab-1.py",
        "1-2 - aruiz- Ana Ruiz-Lee- {} mars 2026 09h05/lab-1.py",
        "1-2 - Ana Ruiz-Lee - 2026-03-0{} 0905 - lab-1.py",
    ],
)
def test_brightspace_with_any_spacing(tmp_path, name):
    graded = run(tmp_path, {name.format(day): work(day) for day in (6, 5)}, None, "--due", DUE)
    assert (graded.each("name"), graded.each("score")) == ({"1": "Ana Ruiz-Lee"}, {"1": 6})
    assert graded.each("submitted") == {"1": "2026-03-06T09:05:00-05:00"}
    assert graded_file(graded, "1") == "lab-1.py"


@pytest.mark.parametrize(("zone", "offset"), [("Z", "+00:00"), ("-08:00", "-08:00")])
def test_gradescope_export(tmp_path, zone, offset):
    metadata = (
        "---\nsubmission_1:\n  :submitters:\n"
        "  - :name: Mira O'Kafor\n    :sid: '0429'\n    :email: mo@example.edu\n"
        "  - :name: Sam Lee\n    :sid: \n    :email: sl@example.edu\n"
        f"  :created_at: 2026-03-06 21:05:33.120000000 {zone}\n"
        "  :history:\n  - :submitters:\n    - :name: Someone Else\n"
        "    :created_at: 2026-03-01 10:00:00.000000000 Z\n"
    )
    files = {"export/submission_metadata.yml": metadata, f"export/submission_1/{FILE}": GOOD}
    graded = run(tmp_path, files, None, "--due", DUE)
    assert graded.each("name") == {"0429": "Mira O'Kafor", "sl@example.edu": "Sam Lee"}
    assert graded.each("submitted")["0429"] == f"2026-03-06T21:05:33{offset}"
    assert graded.grades["0429"]["flags"] in ("", "late")  # a group's code is no copy


def test_gradescopes_export_is_read_where_pyyaml_has_no_compiled_part(tmp_path, monkeypatch):
    monkeypatch.setattr("yaml.__with_libyaml__", False)
    monkeypatch.delattr("yaml.CBaseLoader", raising=False)
    metadata = "submission_1:\n  :submitters:\n  - :sid: 0429\n"
    files = {"submission_metadata.yml": metadata, f"submission_1/{FILE}": GOOD}
    assert set(run(tmp_path, files).students) == {"0429"}


@zipped_or_not
def test_mail(tmp_path, packed):
    received = "by mx; Sat, 07 Mar 2026 09:00:00 +0000"
    files = {
        "a.eml": mailed("José Núñez <JN@example.edu>", work(2), Received=received),
        "b.eml": mailed("jn@example.edu", work(1)),
        "c.eml": mailed("assistant@example.edu", signed("Sam Lee")),
        "d.eml": mailed("assistant@example.edu", signed("Kim Lee")),
        "e.eml": mailed("", signed("Ada Roy")),
        "f.eml": mailed("forgot@example.edu", None),
        "g.eml": b"From: =?unknown?Q?Bo?= <bo@example.edu>\n\n",
        "h.eml": b'From: <<"@\n\n',
    }
    graded = run(tmp_path, files, packed=packed)
    senders = {"jn@example.edu", "forgot@example.edu", "bo@example.edu"}
    assert set(graded.students) == senders | {"Sam Lee", "Kim Lee", "Ada Roy", "h"}
    assert list(graded.flags("Sam Lee")) == ["shared-address"]
    jose = graded.students["jn@example.edu"]
    assert (jose["name"], jose["score"]) == ("José Núñez", 2)
    assert jose["submitted"] == "2026-03-07T09:00:00+00:00"
    assert graded.each("status")["Ada Roy"] == "graded"
    assert "no attachment" in graded.each("message")["forgot@example.edu"]


def test_a_download_is_found_inside_a_folder(tmp_path):
    files = {"download.zip": zipped({"a_401_501_x.py": GOOD, "b_402_502_x.py": GOOD}), "a.csv": ""}
    assert set(run(tmp_path, files, packed=False).students) == {"401", "402"}


def test_a_download_for_each_section(tmp_path):
    files = {
        f"{n}.zip": zipped({f"a_40{n}_501_x.py": GOOD, f"b_41{n}_502_x.py": GOOD}) for n in (1, 2)
    }
    assert set(run(tmp_path, files, packed=False).students) == {"401", "402", "411", "412"}


def test_a_bad_entry_costs_only_its_student(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZIP_BYTES", 100_000)
    files = {
        f"good/{FILE}": GOOD,
        link(f"link/{FILE}"): "../good",
        f"climber/../../{FILE}": GOOD,
        "huge/work.zip": bytes(200_000),
        zipfile.ZipInfo(f"damaged/{FILE}"): "# intact",
        f"video/{FILE}": GOOD,
        "video/demo.mp4": bytes(200_000),
    }
    source = write(tmp_path / "class.zip", zipped(files).replace(b"# intact", b"# broken"))
    messages = run(tmp_path, source).each("message")
    assert {id for id, message in messages.items() if not message} == {"good", "video"}
    reasons = {"link": "is a link", "climber": "leads out", "huge": "limit", "damaged": "damaged"}
    for id, reason in reasons.items():
        assert reason in messages[id]


def test_zip_names_from_other_tools(tmp_path):
    content = zipped({f"NuXXez\\{FILE}": GOOD, "/b.py": GOOD}).replace(b"XX", "ñ".encode())
    assert set(run(tmp_path, write(tmp_path / "class.zip", content)).students) == {"Nuñez", "b"}


@pytest.mark.parametrize(
    ("content", "message"), [(b"PK\x03\x04cut short", "as a zip"), (zipped({}), "no submissions")]
)
def test_an_unusable_download_gets_a_message(tmp_path, content, message):
    with pytest.raises(Refused, match=message):
        run(tmp_path, write(tmp_path / "class.zip", content))


def test_a_full_disk_is_not_the_students_fault(tmp_path, monkeypatch):
    source = write(tmp_path / "class.zip", zipped({"a.py": GOOD, "b.py": GOOD}))
    open_path = type(source).open

    def full_while_unpacking(path, *arguments, **options):
        if "minekit-class-" in str(path):
            raise OSError(28, "No space left on device")
        return open_path(path, *arguments, **options)

    monkeypatch.setattr(type(source), "open", full_while_unpacking)
    result = run(tmp_path, source).students["a"]
    assert (result["status"], result["score"]) == ("error", None) and "No space" in result[
        "message"
    ]


CODE = GOOD + '\nSETTINGS = "settings.json"\n'
NOTEBOOK = json.dumps({"nbformat": 4, "cells": [{"cell_type": "code", "source": [CODE]}]})
FOLDERS = [
    "env/",
    "Sam Lee_1_assignsubmission_file/",
    "1-2 - Sam Lee- Mar 6, 2026 905 PM/",
    "submissions/venv/",
]
ZIPS = [
    "venv.zip",
    "leesam_401_901_hw.zip",
    "Lab_slee_attempt_2026-03-06-21-05-33_hw.zip",
    "Sam Lee_1_assignsubmission_file/hw.zip",
]


def project(prefix, environment, own):
    files = {f"{prefix}{environment}lib/module{n}.py": "x = 1" for n in range(30)}
    files |= {f"{prefix}{environment}pyvenv.cfg": "", f"{prefix}{environment}bin/python": "/x"}
    return files | {prefix + name: text for name, text in (own | {"settings.json": "{}"}).items()}


@zipped_or_not
@pytest.mark.parametrize(
    ("environment", "own"), [("tools/", {FILE: CODE}), ("", {"lab.ipynb": NOTEBOOK})]
)
def test_the_work_and_its_data_arrive_without_the_environment(
    tmp_path, monkeypatch, environment, own, packed
):
    monkeypatch.setattr(limits, "MAX_FILES", 20)
    downloads = [project(folder, environment, own) for folder in FOLDERS]
    inner = zipped(project("hw/", environment, own) | {link(f"hw/{environment}bin/py"): "/x"})
    downloads += [{name: inner} for name in ZIPS] + [{"nested.zip": zipped({"inner.zip": inner})}]
    for files in downloads:
        (result,) = run(tmp_path, files, packed=packed).students.values()
        assert "def calculate_clues" in result["listings"][0]["text"]
        assert ([file["file"] for file in result["data_files"]], result["flags"]) == (
            ["settings.json"],
            [],
        )


def test_the_instructors_own_environment_is_no_student(tmp_path):
    files = {"a.ipynb": NOTEBOOK, f"env/{FILE}": GOOD, "py/pyvenv.cfg": "", "py/bin/tool.py": ""}
    assert set(run(tmp_path, files).students) == {"a", "env"}


def test_a_zip_on_disk_may_be_larger_than_what_is_read_of_it(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 50_000)
    large = {zipfile.ZipInfo("env/lib/large.so"): bytes(100_000), "env/pyvenv.cfg": "", FILE: GOOD}
    files = {"large.zip": zipped(large), "many.zip": zipped({f"{n:0200}": "" for n in range(300)})}
    messages = run(tmp_path, files, packed=False).each("message")
    assert messages["large"] == "" and "index" in messages["many"]

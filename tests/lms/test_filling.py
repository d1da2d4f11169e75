"""Which row a submission belongs to, and what is entered there."""

import pytest
from course_kit import absentee, result, run, work
from kit import FILE, Refused
from records import Flag, Mark

HEAD = "Student,ID,SIS Login ID,Section,Lab 1 (5501)\r\n    Points Possible,,,,20.00\r\n"
MIRA = '"Okafor, Mira",4021,0429,A,{}\r\n'
JOSE = '"Núñez, José",4022,jn,A,{}\r\n'
BY_MIRA = {"okaformira_4021_901_lab.py": work(17.5)}
UNMARKED = (Mark(id="style", label="Style", points=None, max_points=3),)


def entered(graded):
    return graded.cells("ID", "Lab 1 (5501)")


def canvas(*people):
    rows = [f'"{name}",{id},{login},A,\r\n' for id, (name, login) in enumerate(people, 101)]
    return HEAD + "".join(rows)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"),
        ("\ufeff", "utf-8"),
        ("", "cp1252"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
        ("", "utf-16-le"),
    ],
)
def test_the_copy_keeps_the_exports_encoding(tmp_path, mark, encoding):
    text = mark + HEAD + JOSE
    graded = run(tmp_path, {"jose_nunez.py": work(3)}, text.format("").encode(encoding))
    assert graded.files == {"gradebook.csv": text.format("3").encode(encoding)}
    assert ("Canvas imports only" in graded.told) == (encoding != "utf-8")


def test_separator_decimal_mark_and_line_ends_stay(tmp_path):
    text = "STUDENT;id;Section;Lab 1 (5501)\nPoints Possible;;;20,00\nOkafor, Mira;4021.0;A;{}\n"
    book = f"sep=;\nWeek 6\n\n{text.format('')};;;\n"
    assert run(tmp_path, BY_MIRA, book).text == text.format("17,5")


SCORE = ["student,score\n4021,17.5\n"]
MISSING = {"made_up": [absentee("4021")]}
TAMPERING = {"made_up": [result("4021", flags=(Flag("tampering", "It passed a decoy."),))]}


@pytest.mark.parametrize(
    ("existing", "how", "cell", "told"),
    [
        ("EX", {}, None, "Excused"),
        ("EX", MISSING, None, "Excused"),
        ("EX", {"tables": SCORE}, "17.5", "replaced"),
        ("12.00", MISSING, None, "so it stays"),
        ("", {"made_up": [result("4021", status="error", score=None)]}, None, "grader failed"),
        ("12.00", {}, None, "(4021) has 12.00, not 17.5"),
        ("incomplete", {}, None, "so it stays"),
        ("17.50", {}, "17.5", ""),
        ("-", {}, "17.5", ""),
        ("12.00", {"tables": SCORE}, "17.5", "replaced"),
        ("", {"made_up": [result("4021", marks=UNMARKED)]}, None, "until they are marked"),
        ("", {"made_up": [absentee("4021", marks=UNMARKED)]}, "0", "A zero is entered"),
        ("", TAMPERING, None, "looked at their tampering"),
        ("", TAMPERING | {"tables": ["student,extra\n4021,1\n"]}, None, "their tampering"),
        ("", TAMPERING | {"tables": SCORE}, "17.5", ""),
    ],
)
def test_what_may_go_into_a_cell(tmp_path, existing, how, cell, told):
    files = BY_MIRA | {"nunezjose_4022_902_lab.py": work(1)}
    graded = run(tmp_path, files, HEAD + MIRA.format(existing) + JOSE.format(""), **how)
    assert entered(graded).get("4021") == cell
    assert told in graded.told


@pytest.mark.parametrize(
    ("files", "zeros"),
    [
        (BY_MIRA, ["4022", "4023"]),
        (BY_MIRA | {"nobody_4999_902_lab.py": work(1)}, ["4022", "4023"]),
        ({"0429.py": work(1), "jose_nunez.py": work(1)}, []),  # it could be either's
        ({"0429.py": work(1), "jn.py": work(1), f"jn/{FILE}": work(2)}, ["4023"]),
        ({"nobody_4999_902_lab.py": work(1)}, []),  # it is another course's export
    ],
)
def test_no_zero_goes_to_someone_whom_unmatched_work_fits(tmp_path, files, zeros):
    namesake = JOSE.replace("4022,jn,A", "4023,jn2,B")
    book = HEAD + (MIRA + JOSE + namesake).format("", "", "") + '"Student, Test",7,x,A,\r\n'
    graded = run(tmp_path, files, book, "--zero-missing")
    assert [id for id, grade in entered(graded).items() if grade == "0"] == zeros
    assert ("could be theirs" in graded.told) == (len(zeros) < 2) and "7" not in graded.students
    assert "no-submission" in graded.flags("4022")


def test_another_maximum_is_scaled_to_or_ignored_only_on_request(tmp_path):
    book = HEAD.replace("20.00", "7.00") + MIRA.format("")
    assert entered(run(tmp_path, BY_MIRA, book, "--no-scale")) == {"4021": "17.5"}
    scaled = run(tmp_path, BY_MIRA, book, "--scale")
    assert entered(scaled) == {"4021": "6.13"} and "are scaled" in scaled.told
    with pytest.raises(Refused, match="no maximum"):
        run(tmp_path, BY_MIRA, book.replace("7.00", ""), "--scale")


@pytest.mark.parametrize(
    "book",
    [
        HEAD.replace("20.00", "100.00") + MIRA.format(""),
        HEAD.replace("20.00", '"1,000.00"') + MIRA.format(""),
        HEAD.replace("20.00", "0.00") + MIRA.format(""),
        'Identifier,Full name,Grade,Maximum grade\nParticipant 1,Sam Lee,,"100,00"\n',
        "Last Name,First Name,Username,Lab [Total Pts: 100 Score] |3\nLee,Sam,sl,\n",
        "Last Name,First Name,Username,Lab [Total Pts: 20 Percentage] |3\nLee,Sam,sl,\n",
        "Username,Lab Points Grade <Numeric MaxPoints:100>\n#sl,\n",
    ],
)
def test_another_maximum_is_refused_in_every_system(tmp_path, book):
    with pytest.raises(Refused, match="out of 20.*--scale.*--no-scale"):
        run(tmp_path, BY_MIRA, book)


@pytest.mark.parametrize("title", ["Final Score", "Lab Final Grade (55)", "Override Score 2 (55)"])
def test_a_column_that_canvas_would_drop_is_refused(tmp_path, title):
    with pytest.raises(Refused, match="Canvas drops.*Rename"):
        run(tmp_path, BY_MIRA, f"Student,ID,Section,{title}\nMira,4021,A,\n")


@pytest.mark.parametrize(
    "header",
    [
        "First name,Last name,Email address,Assignment: Lab (Real),Course total (Real)",
        "First name,Surname,Course total (Real),Course total (Percentage)",
        "Prénom,Nom,Devoir : Lab (Brut),Dernier téléchargement depuis ce cours",
        "Etunimi,Sukunimi,Tehtävä: Lab (Pisteet)",
    ],
)
def test_moodles_ordinary_export_gets_the_name_of_the_right_file(tmp_path, header):
    with pytest.raises(Refused, match="grading worksheet"):
        run(tmp_path, BY_MIRA, f"{header}\nSam,Lee,-\n")


def test_a_quizs_uploads_find_their_rows(tmp_path):
    files = {
        "okafor_mira101_question_7001_88310_lab.py": work(1),
        "okafor_mira101_question_7002_88311_notes.txt": "",
        "nez_jos102_question_7001_88312_lab_question_1_2_3.py": work(2),
        "lee_sam_2103_question_7001_88313_lab-1.py": work(3),
        "_104_question_7001_88314_lab.py": work(4),
    }
    names = ["Okafor, Mira", "Núñez, José", "Lee, Sam 2", "王, 伟"]
    graded = run(tmp_path, files, canvas(*[(name, "") for name in names]))
    assert entered(graded) == {"101": "1", "102": "2", "103": "3", "104": "4"}
    assert graded.feedback_name == "reports.zip"


def test_an_assignments_upload_is_no_quizs_whatever_its_name(tmp_path):
    graded = run(tmp_path, {"okaformira_4021_901_lab1_question_1_2_a.py": work(1)})
    assert list(graded.students) == ["4021"]


@pytest.mark.parametrize(
    "who", ["Lee Sam {}- ", "Lee Sam {} - ", "Lee, Sam - {} - ", "Sam Lee ({}) - "]
)
def test_brightspaces_student_number_tells_namesakes_apart(tmp_path, who):
    numbers = {"101000001": 1, "020260002": 2, "101000009": 3}  # the last has left the course
    files = {
        f"3041{score}-7755 - {who.format(number)}Mar 6, 2026 905 PM/{FILE}": work(score)
        for number, score in numbers.items()
    }
    book = "OrgDefinedId,Last Name,First Name,Lab Points Grade\n"
    book += "#101000001,Lee,Sam,\n20260002,Lee,Sam,\n#101000003,Lee,Sam,5\n"
    graded = run(tmp_path, files, book)
    assert graded.cells("OrgDefinedId", "Lab Points Grade") == {"#101000001": "1", "20260002": "2"}
    assert "not-in-gradebook" in graded.flags("30413")


def test_those_whose_report_the_feedback_zip_cannot_carry_are_named(tmp_path):
    files = BY_MIRA | {"jn.py": work(1), "leesam_4023_902_lab.py": work(2)}
    graded = run(tmp_path, files, HEAD + MIRA.format("") + JOSE.format(""))
    assert len(graded.feedback()) == 2
    assert "hand those back from students/ yourself: Núñez, José (jn)\n" in graded.told


LEES = [("Lee, Sam", "slee"), ("Lee, Sam", "a-lee"), ("Lee, Łucja", "lee"), ("Roy, Ada", "0429")]


@pytest.mark.parametrize(
    ("folders", "rows"),
    [
        (["SLEE", "lucja_lee", "429"], ["101", "103", "104"]),
        (["lab1-slee", "lab1-a-lee", "lab1-lee"], ["101", "102", "103"]),
        (["mines-slee", "mines-a-lee", "0429"], ["101", "102", "104"]),
        (["lab1-slee-main", "lab1-lee-master"], ["101", "103"]),
        (["slee_hw3", "lee_hw3"], ["101", "103"]),
        (["hw-2-a-lee"], ["102"]),
        (["mary-lee", "slee"], [None, "101"]),
        (["slee", "Sam Lee"], ["101", None]),
        (["Ada Roy", "roy ada"], [None, None]),
        (["0429", "429"], ["104", None]),
        (["029", "4290"], [None, None]),
    ],
)
def test_whose_a_plain_folder_is(tmp_path, folders, rows):
    files = {f"{folder}/{FILE}": work(score) for score, folder in enumerate(folders, 1)}
    graded = run(tmp_path, files, canvas(*LEES))
    assert entered(graded) == {row: str(score) for score, row in enumerate(rows, 1) if row}
    for folder, row in zip(folders, rows, strict=True):
        assert ("not-in-gradebook" in graded.flags(folder)) == (row is None)


def test_weak_matches_are_pointed_out(tmp_path):
    graded = run(tmp_path, {"429.py": work(1), "x.py": work(2, "Łucja Lee")}, canvas(*LEES))
    assert entered(graded) == {"103": "2", "104": "1"}
    assert "leading zeros: 429 as Roy, Ada (104)" in graded.told
    assert "line in their code: x as Lee, Łucja (103)" in graded.told


def test_a_login_does_not_outweigh_another_students_name(tmp_path):
    files = {f"1-2 - slee Ada Roy - Mar 6, 2026 905 PM/{FILE}": work(1)}
    graded = run(tmp_path, files, canvas(*LEES))
    assert entered(graded) == {} and "name fits Roy, Ada" in graded.flags("1")["not-in-gradebook"]


def test_a_student_number_is_not_a_moodle_participant_number(tmp_path):
    book = "Identifier,Full name,ID number,Grade\nParticipant 7,Sam,8,\nParticipant 9,Kim,7,\n"
    graded = run(tmp_path, {"7.py": work(1), "9.py": work(2)}, book)
    assert graded.cells("Full name", "Grade") == {"Sam": "", "Kim": "1"}


def test_brightspace_needs_names(tmp_path):
    files = {f"1-2 - Sam Lee - Mar 6, 2026 905 PM/{FILE}": work(1)}
    graded = run(tmp_path, files, "Username,Lab Points Grade\n#slee,\n")
    assert "with first and last names" in graded.told


def test_blackboard_in_another_language(tmp_path):
    text = '"Nom"\t"Prénom"\t"Utilisateur"\t"Lab [Total Pts: 20] |2"\n"Lee"\t"Sam"\t"sl"\t"{}"\n'
    files = {"Lab_sl_tentative_2026-03-06-21-05-33_lab.py": work(22)}
    graded = run(tmp_path, files, text.format(""))
    assert graded.text == text.format("22") and graded.students["sl"]["name"] == "Sam Lee"


def test_an_ambiguous_column_lists_the_choices(tmp_path):
    book = "Student,ID,Section,Lab 1 (5501),Lab 20 (5520),Current Score\nMira,4021,A,,,\n"
    choices = r'--column "Lab 1 \(5501\)"\n  --column "Lab 20 \(5520\)"$'
    for options in ([], ["--column", "Lab"], ["--column", "Lab 2"]):
        with pytest.raises(Refused, match=choices):
            run(tmp_path, BY_MIRA, book, *options)
    for column in ("lab 1", "5501", "Lab 1 (5501)"):
        assert entered(run(tmp_path, BY_MIRA, book, "--column", column)) == {"4021": "17.5"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04", "as a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "as a workbook"),
        (b"", "empty"),
        (b"\x89PNG\0\0", "not text"),
        ("name,mark\na,1\n", "Moodle.*Canvas"),
        ("Student,ID,Section\nMira,1,A\n", "no grade column"),
        ("Student,ID,Section,Lab (1)\n", "no students"),
        ('Student,ID,Section,Lab (1)\n"Mira,1,A,\nSam,2,A,\n', "line 2.*quotation mark"),
    ],
)
def test_an_unreadable_gradebook_gets_its_cause(tmp_path, content, cause):
    with pytest.raises(Refused, match=cause):
        run(tmp_path, BY_MIRA, content)


@pytest.mark.parametrize(
    ("book", "written"),
    [
        (
            "Identifier,Full name,Grade,Maximum grade\nParticipant 1,Sam Lee,,20\nTotal,,,40\n",
            "Participant 1,Sam Lee,20,20\n",
        ),
        (
            "Username,Lab Points Grade,End-of-Line Indicator\n#sam_lee,,#\nTotal,,\n",
            "#sam_lee,22,#\n",
        ),
    ],
)
def test_a_row_of_totals_is_no_student(tmp_path, book, written):
    assert run(tmp_path, {"sam_lee.py": work(22)}, book).text.partition("\n")[2] == written


def test_a_number_that_is_ones_id_and_anothers_login_is_nobodys(tmp_path):
    graded = run(tmp_path, {"102.py": work(1)}, canvas(("Lee, Sam", "102"), ("Roy, Ada", "ar")))
    assert entered(graded) == {} and "could be" in graded.flags("102")["not-in-gradebook"]


def test_the_word_to_check_an_encoding_by_would_show_a_wrong_guess(tmp_path):
    graded = run(tmp_path, BY_MIRA, canvas(("Kovács, Győző", "gk")).encode("cp1250"))
    assert "which gives 'Gy" in graded.told

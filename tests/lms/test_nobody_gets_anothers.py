"""Over random rosters with colliding names and ids, a row gets its own grade or none.

ROSTERS=300 tries more.
"""

import os
import random
from typing import NamedTuple

import pytest
from course_kit import as_csv, in_moodle, run, work
from kit import FILE
from lms_importers import (
    brightspace_grades,
    canvas_feedback,
    canvas_grades,
    moodle_feedback,
    moodle_grades,
)

SEEDS = range(int(os.environ.get("ROSTERS", 30)))
WORDS = ["Lee", "Kim", "Wei", "Wang", "José", "Jose", "O'Neil"]
GROUPS = [
    "Lab 1 Team 2", "Lab 2 Team 1", "Team 1", "Team 11", "Team_1", "team 1", "A/B", "AB", "A B",
    "B A", "Lee Kim", "Kim Lee", "Wei", "R&D", "1", "2", "Team 1-Lee Kim",
]  # fmt: skip
MOODLE_TITLES = [
    ("Identifier", "Full name", "Group", "Grade", "Maximum grade", "Last modified", "Participant "),
    ("ID", "Vollständiger Name", "Gruppe", "Bewertung", "Bestwertung", "Geändert", "Teilnehmer/in"),
    ("Tunniste", "Koko nimi", "Ryhmä", "Arvosana", "Enimmäisarvosana", "Muokattu", "Osallistuja"),
]


class Member(NamedTuple):
    number: str
    first: str
    last: str
    login: str
    score: float  # nobody else has it
    hands_in: bool
    is_listed: bool

    @property
    def name(self):
        return f"{self.first} {self.last}"


def some_class(chance):
    size = chance.randint(3, 8)
    numbers = chance.sample(range(1, 12), size)
    logins = chance.sample(["lee", "a-lee", "kim", "wei", "1", "2", "3", "04", "05", "10"], size)
    members = []
    for place, (number, login) in enumerate(zip(numbers, logins, strict=True)):
        first, last = chance.choices(WORDS, k=2)
        hands_in, is_listed = place < 2 or chance.random() < 0.7, place < 1 or chance.random() < 0.8
        members.append(Member(str(number), first, last, login, place + 1, hands_in, is_listed))
    return members


def count_right(received, truth):
    """Asserts that nobody has another's score. A 0 is right only with nothing handed in."""
    for who, score in received.items():
        assert score == truth.get(who, 0), who
    return len(received.keys() & truth.keys())


def as_folder(name):
    return name.replace("_", " ").translate(str.maketrans("", "", "/&'"))


def moodle_trial(tmp_path, chance):
    members = some_class(chance)
    layout = chance.choice(["alone", "by group", "by member"])
    names = chance.sample(GROUPS, 4)
    group_of = {member: chance.choice(names) for member in members}
    if layout != "alone":
        # A worksheet lacks whole groups, if any. Two that are spelled alike are both in it.
        unlisted = {"Lab 2 Team 1", "Team 11", "B A", "Kim Lee", "2", "team 1"}
        listed = [each for each in members if group_of[each] not in unlisted]
    else:
        listed = [each for each in members if each.is_listed]
    group_ids = dict(zip(names, chance.sample(range(1, 12), 4), strict=True))
    handing_in = {group_of[members[0]], *chance.sample(names, 2)}
    folders, truth = {}, {}
    for member in members:
        group = group_of[member]
        if layout == "alone" and member.hands_in:
            truth[member.number] = member.score
            folders[as_folder(member.name) + f"_{member.number}"] = member.score
        elif layout != "alone" and group in handing_in:
            truth[member.number] = score = names.index(group) + 1
            if layout == "by group":
                folders[as_folder(group) + f"_{group_ids[group]}"] = score
            else:
                folders[as_folder(f"{group}-{member.name}") + f"_{member.number}"] = score
    if not listed:
        return 0, 0
    id, name, group, grade, maximum, modified, prefix = chance.choice(MOODLE_TITLES)
    rows = [[id, name, group, grade, maximum, f"{modified} (a)", f"{modified} (b)"]]
    for member in listed:
        group = "" if layout == "alone" else group_of[member]
        rows.append([prefix + member.number, member.name, group, "", "20.00", "-", "-"])
    graded = run(tmp_path, in_moodle(folders), as_csv(rows))
    titles = (id, grade, rows[0][-1])
    grades = moodle_grades(graded.files["gradebook.csv"], titles, prefix, 20)
    if graded.feedback_name != "reports.zip":
        feedback = graded.feedback()
        count_right({n: feedback[path] for path, n in moodle_feedback(feedback).items()}, truth)
    return count_right(grades, truth), len([each for each in listed if each.number in truth])


def canvas_book(members):
    rows = [["Student", "ID", "SIS Login ID", "Section", "Lab (7)"]]
    for each in members:
        rows.append([f"{each.last}, {each.first}", each.number, each.login, "A", ""])
    return as_csv(rows)


def canvas_outcome(graded, members):
    truth = {each.number: each.score for each in members if each.hands_in}
    changes = canvas_grades(graded.files["gradebook.csv"], {})
    return count_right({user: grade for (user, _), grade in changes.items()}, truth), len(truth)


def canvas_trial(tmp_path, chance):
    members = some_class(chance)
    files, truth = {}, {}
    for each in members:
        if each.hands_in:
            name = (each.last + each.first).lower().replace("'", "")
            files[f"{name}_{each.number}_9{each.number}_lab.py"] = work(each.score)
            truth[each.number] = each.score
    listed = [each for each in members if each.is_listed]
    graded = run(tmp_path, files, canvas_book(listed))
    feedback = graded.feedback()
    count_right({ids[0]: feedback[path] for path, ids in canvas_feedback(feedback).items()}, truth)
    return canvas_outcome(graded, listed)


def plain_trial(tmp_path, chance):
    members = some_class(chance)
    prefix = chance.choice(["", "lab1-"])
    files = {}
    for each in members:
        folder = chance.choice([each.login, each.login.upper(), f"{each.last}_{each.first}"])
        while any(path.startswith(f"{prefix}{folder}/") for path in files):
            folder += "_"
        if each.hands_in:
            files[f"{prefix}{folder}/{FILE}"] = work(each.score, chance.choice(["", each.name]))
    return canvas_outcome(run(tmp_path, files, canvas_book(members)), members)


def brightspace_trial(tmp_path, chance):
    members = some_class(chance)
    files, truth = {}, {}
    rows = [["Username", "Last Name", "First Name", "Lab Points Grade", "End-of-Line Indicator"]]
    for each in members:
        rows.append([f"#{each.login}", each.last, each.first, "", "#"])
        if each.hands_in:
            truth[each.login] = each.score
            for day, score in ((5, 19), (6, each.score)):
                dash = chance.choice([" - ", "- "])
                folder = f"{each.number}-77 - {each.name}{dash}Mar {day}, 2026 905 AM"
                files[f"{folder}/{FILE}"] = work(score)
    changes = brightspace_grades(run(tmp_path, files, as_csv(rows)).files["gradebook.csv"])
    return count_right({user: grade for (user, _), grade in changes.items()}, truth), len(truth)


@pytest.mark.parametrize("trial", [moodle_trial, canvas_trial, plain_trial, brightspace_trial])
def test_no_row_gets_anothers_grade_or_feedback(tmp_path, trial):
    entered = possible = 0
    for seed in SEEDS:
        print("seed", seed)
        right, wanted = trial(tmp_path, random.Random(seed))
        entered += right
        possible += wanted
    assert entered > possible / 2, "entering nothing would be safe, and useless"

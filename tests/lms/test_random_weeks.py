"""Random weeks of grading, in each LMS: no wrong grade goes in, and nothing typed is lost.

Students resubmit, downloads are partial, staff type in the LMS and in the output folder, sheets
arrive in any order, exports are imported or not, and runs are stopped. WEEKS=50 plays more.
"""

import contextlib
import os
import random
import shutil
from pathlib import Path

import pytest
from course_kit import as_csv, standing_in, work
from kit import contents, write
from lms_importers import blackboard_grades, brightspace_grades, canvas_grades, moodle_grades

from grader.cli import main

NAMES = dict(zip(range(101, 107), ["Ames", "Bell", "Cole", "Dunn", "Egan", "Ford"], strict=True))
SCORES = [22, 20, 6, 0]
TYPED_IN_THE_LMS = [3.25, 7.75]  # the kit never enters these


class Canvas:
    def upload(self, id):
        return f"{NAMES[id].lower()}pat_{id}_9{id}_work.py"

    def export(self, cells):
        rows = [["Student", "ID", "Section", "Lab (7)"], ["Points Possible", "", "", "20.00"]]
        return as_csv(rows + [[f"{NAMES[id]}, Pat", id, "A", cells[id]] for id in NAMES])

    def grades_in(self, data):
        return {int(id): grade for (id, _), grade in canvas_grades(data, {}).items()}


class Moodle:
    titles = ("Identifier", "Grade", "Last modified (grade)")

    def upload(self, id):
        return f"Pat {NAMES[id]}_{id}_assignsubmission_file/work.py"

    def export(self, cells):
        rows = [["Identifier", "Full name", "Grade", "Maximum grade", "Last modified (grade)"]]
        for id in NAMES:
            rows.append([f"Participant {id}", f"Pat {NAMES[id]}", cells[id], "20.00", "-"])
        return as_csv(rows)

    def grades_in(self, data):
        grades = moodle_grades(data, self.titles, "Participant", 20)
        return {int(id): grade for id, grade in grades.items()}


class Blackboard:
    def upload(self, id):
        return f"Lab_u{id}_attempt_2026-03-06-21-05-33_work.py"

    def export(self, cells):
        rows = [["Last Name", "First Name", "Username", "Lab [Total Pts: 20 Score] |7"]]
        for id in NAMES:
            cell = f"Needs Grading({cells[id]})" if cells[id] and id % 2 else cells[id]
            rows.append([NAMES[id], "Pat", f"u{id}", cell])
        return as_csv(rows, delimiter="\t").encode("utf-16")

    def grades_in(self, data):
        return {int(user[1:]): grade for (user, _), grade in blackboard_grades(data).items()}


class Brightspace:
    def upload(self, id):
        return f"30{id}-77 - Pat {NAMES[id]} - Mar 6, 2026 905 PM/work.py"

    def export(self, cells):
        rows = [["Username", "Last Name", "First Name", "Lab Points Grade <Numeric MaxPoints:20>"]]
        return as_csv(rows + [[f"#u{id}", NAMES[id], "Pat", cells[id]] for id in NAMES])

    def grades_in(self, data):
        return {int(user[1:]): grade for (user, _), grade in brightspace_grades(data).items()}


class Week:
    """What really happened, beside the files that the kit is given."""

    def __init__(self, lms, chance):
        self.lms, self.chance = lms, chance
        self.work = {101: 20, 102: 6, 103: 0}  # what each upload is worth
        self.live = dict.fromkeys(NAMES)  # the LMS's column
        self.sheets = {}  # by path: the `extra` or the `score` that it gives to each student
        self.new_sheets = set()  # those that no complete run has had yet
        self.seen = set()  # whose work a complete run has had
        self.typed = []  # into the output folder
        self.checked = 0  # grades that had to be entered, and were

    def pass_a_day(self):
        chance = self.chance
        for id in chance.sample(list(NAMES)[1:], 2):
            self.work[id] = chance.choice(SCORES)
        if chance.random() < 0.4:
            self.live[chance.choice(list(NAMES))] = chance.choice(TYPED_IN_THE_LMS)
        if chance.random() < 0.6:
            self.fill_in_a_sheet()
        files = [
            name for name in sorted(contents(Path("out"))) if not name.startswith((".", "kept"))
        ]
        for name in chance.sample(files, min(2, len(files))):
            self.typed.append(f"typed {len(self.typed)}.".encode())
            write(Path("out", name), Path("out", name).read_bytes() + self.typed[-1])

    def fill_in_a_sheet(self):
        path = self.chance.choice(["a/appeals.csv", "b/appeals.csv", "scores.csv"])
        title, values = ("score", [2, 9]) if path == "scores.csv" else ("extra", [-1, 1, 2])
        given = {id: self.chance.choice(values) for id in self.chance.sample(list(NAMES), 2)}
        rows = [[f"Pat {NAMES[id]}", value, f"From {path}"] for id, value in given.items()]
        write(Path(path), as_csv([["student", title, "comment"], *rows]))
        self.sheets[path] = given
        self.new_sheets.add(path)

    def score_of(self, id):
        by_hand = self.sheets.get("scores.csv", {})
        if id in by_hand:
            return by_hand[id]
        extra = sum(given.get(id, 0) for path, given in self.sheets.items() if "appeals" in path)
        score = max(0, self.work.get(id, 0) + extra)
        return min(score, 20) if isinstance(self.lms, Moodle) else score

    def grade(self, stop):
        chance = self.chance
        downloaded = {101, *chance.sample(sorted(self.work), chance.choice([1, len(self.work)]))}
        shutil.rmtree("download", ignore_errors=True)
        for id in {*downloaded, 102}:
            write(Path("download", self.lms.upload(id)), work(self.work[id]))
            downloaded.add(id)
        cells = {id: "" if grade is None else f"{grade:.2f}" for id, grade in self.live.items()}
        write(Path("export.csv"), self.lms.export(cells))
        options = ["--gradebook", "export.csv", "--out", "out"]
        sheets = sorted(
            self.new_sheets | set(chance.sample(sorted(self.sheets), len(self.sheets) // 2))
        )
        for path in chance.sample(sheets, len(sheets)):
            options += ["--adjustments", path]
        if downloaded | self.seen == self.work.keys() and chance.random() < 0.5:
            options.append("--zero-missing")

        with standing_in(), stop(chance.randint(1, 30) if chance.random() < 0.25 else 0):
            status = main(["grade", "download", *options])
        kept = b"".join(contents(Path("out")).values())
        assert [text for text in self.typed if text not in kept] == []
        assert status in (0, 130)
        if status == 0:
            self.new_sheets.clear()
            self.seen |= downloaded
            self.check_and_import(downloaded, "--zero-missing" in options)

    def check_and_import(self, downloaded, zero_missing):
        grades = self.lms.grades_in(Path("out/gradebook.csv").read_bytes())
        after = self.live | grades
        for id in NAMES:
            is_by_hand = id in self.sheets.get("scores.csv", {})
            if is_by_hand or (id in downloaded and self.live[id] not in TYPED_IN_THE_LMS):
                assert after[id] == self.score_of(id), id
                self.checked += 1
            elif after[id] != self.live[id]:
                assert (
                    zero_missing and id not in self.work and self.live[id] not in TYPED_IN_THE_LMS
                )
                assert after[id] == self.score_of(id) == 0, id
        if self.chance.random() < 0.7:
            self.live = after


@pytest.mark.parametrize("seed", range(int(os.environ.get("WEEKS", 3))))
@pytest.mark.parametrize("lms", [Canvas, Moodle, Blackboard, Brightspace])
def test_a_random_week(tmp_path, monkeypatch, lms, seed):
    @contextlib.contextmanager
    def stop(at_write):
        """Presses Ctrl-C at one of the writes."""
        replace, writes = os.replace, []

        def stopping(source, target):
            writes.append(target)
            if len(writes) == at_write:
                raise KeyboardInterrupt
            replace(source, target)

        with monkeypatch.context() as patched:
            patched.setattr(os, "replace", stopping)
            yield

    monkeypatch.chdir(tmp_path)
    week = Week(lms(), random.Random(f"{lms.__name__} {seed}"))
    for _ in range(8):
        week.grade(stop)
        week.pass_a_day()
    assert week.checked, "entering nothing would be safe, and useless"

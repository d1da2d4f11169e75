"""What a second run keeps, finds and removes in an output folder."""

from course_kit import BROKEN, results_in, signed
from kit import FILE, FULL, GOOD, contents, minekit, write, write_all

from grader.cli import main


def test_regrading_tells_the_changes_keeps_adjustments_and_leaves_nothing_stale(tmp_path):
    folder = write_all(
        tmp_path / "class", {"o'neil [late]+1.py": BROKEN, "gone.py": BROKEN, "kept.py": BROKEN}
    )
    out = folder / "results" / "first"
    book = write(tmp_path / "book.csv", "Student,ID,Section,Lab (1)\nKept,kept,A,\n")
    adjustments = write(tmp_path / "adjust.csv", "student,score\nkept,9\n")
    assert (
        minekit(
            "grade", folder, "--out", out, "--gradebook", book, "--adjustments", adjustments
        ).returncode
        == 0
    )
    write(out / "my notes.txt", "mine")
    write(out / "students" / "gone" / ".result.json.123.part", "{")
    (folder / "gone.py").unlink()
    write(folder / "o'neil [late]+1.py", signed(""))
    run = minekit("grade", folder, "--out", out)
    assert {id: result["score"] for id, result in results_in(out).items()} == {
        "o'neil [late]+1": FULL,
        "kept": 9,
    }
    assert (
        "Scores that changed: o'neil [late]+1 0 -> 22\n" in run.stdout
        and "removed: gone" in run.stdout
    )
    assert sorted(path.name for path in (out / "students").iterdir()) == ["kept", "o'neil [late]+1"]
    assert (out / "my notes.txt").exists() and not (out / "gradebook.csv").exists()
    assert {name for name in contents(folder) if not name.startswith("results/")} == {
        "o'neil [late]+1.py",
        "kept.py",
    }


def test_a_shared_folder_loses_no_work_and_no_adjustments(tmp_path, monkeypatch, capsys):
    write_all(tmp_path, {"class/a.docx": "x", "adjust.csv": "student,score\na,9\n"})
    monkeypatch.chdir(tmp_path)
    grade_class = ["grade", "class", "--out", "out"]
    assert (
        main([*grade_class, "--adjustments", "adjust.csv"])
        == main(["handout", "--out", "out"])
        == 0
    )
    assert results_in(tmp_path / "out")["a"]["score"] == 9
    work = write(tmp_path / "out" / FILE, GOOD)
    assert main([*grade_class, "--assignment", "buttons"]) == 2
    assert "holds the results of library" in capsys.readouterr().err
    assert (
        main(grade_class) == 0 and work.exists() and results_in(tmp_path / "out")["a"]["score"] == 9
    )

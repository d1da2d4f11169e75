import pytest
from course_kit import as_csv, in_moodle, run

DUE = ("--due", "2026-03-06 23:59 Europe/Berlin")

# The header; then a participant, yes, no, a draft, an extension, and a date with a gap for its day.
LANGUAGES = {
    "en": (
        "Identifier|Full name|Email address|Status|Allow submissions from|Due date|Cut-off date|"
        "Group|Grade|Maximum grade|Grade can be changed|Last modified (submission)|"
        "Last modified (grade)",
        "Participant |Yes|No|Draft (not submitted)|Extension granted until: |"
        "Friday, {} March 2026, 11:59 PM",
    ),
    "de": (
        "ID|Vollständiger Name|E-Mail-Adresse|Status|Abgabebeginn|Fälligkeitsdatum|"
        "Letzte Abgabemöglichkeit|Gruppe|Bewertung|Bestwertung|Bewertung kann geändert werden|"
        "Zuletzt geändert (Abgabe)|Zuletzt geändert (Bewertung)",
        "Teilnehmer/in|Ja|Nein|Entwurf (nicht abgegeben)|Verlängertes Abgabeende bis: |"
        "Freitag, {}. März 2026, 23:59",
    ),
    "fr": (
        "Identifiant|Nom complet|Adresse de courriel|Statut|Remise dès le|Date de remise|"
        "Date limite|Groupe|Note|Note maximale|La note peut être modifiée|"
        "Dernière modification (travail remis)|Dernière modification (note)",
        "Participant|Oui|Non|Brouillon (non remis)|Prolongation accordée jusqu’au\xa0: |"
        "vendredi {} mars 2026, 23:59",
    ),
    "es": (
        "Identificador|Nombre completo|Dirección de correo|Estado|Permitir entregas desde|"
        "Fecha de entrega|Fecha límite|Grupo|Calificación|Calificación máxima|"
        "La calificación puede ser cambiada|Última modificación (entrega)|"
        "Última modificación (calificación)",
        "Participante|Sí|No|Borrador (no enviado)|Plazo ampliado hasta: |"
        "viernes, {} de marzo de 2026, 23:59",
    ),
    "pt": (
        "Identificador|Nome completo|E-mail|Estado|Aceitar a partir de|"
        "Data limite para submeter trabalhos|Data de fecho|Grupo|Avaliação|Nota máxima|"
        "A nota pode ser alterada.|Última atualização (submissão)|Última atualização (avaliação)",
        "Participante|Sim|Não|Trabalho em curso (não submetido)|Prazo prolongado até |"
        "sexta-feira, {} de março de 2026 às 23:59",
    ),
    "nl": (
        "Identificatie|Volledige naam|E-mailadres|Status|Insturen toestaan vanaf|"
        "Uiterste inleverdatum|Afsluitdatum|Groep|Cijfer|Maximaal cijfer|"
        "Het cijfer kan gewijzigd worden|Laatst gewijzigd (inzending)|"
        "Laatst gewijzigd (beoordeling)",
        "Deelnemer|Ja|Nee|Concept (nog niet ingestuurd)|Extra tijd gegeven tot: |"
        "vrijdag, {} maart 2026, 23:59",
    ),
    "reworded by the site": (
        "Nr|Student|Mail|Status|Open|Inleveren|Dicht|Groep|Punten|Maximum|Wijzigbaar|"
        "Gewijzigd (werk)|Gewijzigd (punten)",
        "Deelnemer |Ja|Nee|Concept|Uitstel tot |{} mrt. 2026 om 23:59 uur",
    ),
}
HEADER = (
    "Identifier,Full name,Status,Group,Due date,Grade,Maximum grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade)\n"
)


def own_days(graded):
    """The day in March of each student's own deadline, in the order of their numbers."""
    results = [result for _, result in sorted(graded.students.items())]
    return [int(each["due"][8:10]) if each["own_deadline"] else None for each in results]


def row(number, name, group="", status="Submitted", due="", submitted="-"):
    return f'Participant {number},{name},"{status}",{group},"{due}",,20.00,Yes,"{submitted}",-\n'


@pytest.mark.parametrize("language", LANGUAGES)
def test_names_groups_locks_drafts_and_dates(tmp_path, language):
    header, words = (text.split("|") for text in LANGUAGES[language])
    participant, yes, no, draft, extended, date = words
    terms = [("OK", 6, yes), (f"OK - {extended}{date.format(13)}", 9, yes), ("OK", 9, yes)]
    terms += [("OK", 6, no), (draft, 6, yes)]
    rows = [header]
    for number, (status, due, can_change) in enumerate(terms, 1):
        who = [f"{participant}{number}", f"Sam Lee {number}", f"s{number}@example.edu", status]
        dates = [date.format(1), date.format(due), date.format(20)]
        rows.append([*who, *dates, "Team A", "", "20,00", can_change, date.format(10), "-"])
    by_address = "student,comment\ns1@example.edu,Hi\n"
    graded = run(tmp_path, in_moodle({"Team A_2": 17.5}), as_csv(rows), *DUE, tables=[by_address])
    assert list(graded.cells(header[0], header[8]).values()) == ["17,5", "17,5", "17,5", "", ""]
    assert own_days(graded) == [None, 13, 9, None, None]
    assert set(graded.each("submitted").values()) == {"2026-03-10T23:59:00+01:00"}
    assert [graded.students["1"][field] for field in ("name", "comment")] == ["Sam Lee 1", "Hi"]
    assert "Team A" in graded.flags("1")["group"] and "draft" in graded.flags("5")
    assert "Locked in Moodle, so left as they are: Sam Lee 4 (4)" in graded.told


def test_an_unknown_language_gives_names_and_groups_and_doubts_its_dates(tmp_path):
    book = (
        "Tunniste,Koko nimi,Tila,Ryhmä,Arvosana,Enintään,Voi muuttaa,Muokattu (a),Muokattu (b)\n"
        'Osallistuja 1,Sam Lee,OK,B,,"20,00",Kyllä,6. maaliskuuta 2026 21.05,6. maaliskuuta 2026\n'
    )
    graded = run(tmp_path, in_moodle({"A_1": 3, "B_7": 4}), book)
    assert graded.cells("Koko nimi", "Arvosana") == {"Sam Lee": "4"}
    assert "maaliskuuta" in graded.flags("1")["unsure-time"]
    assert "only English dates" in graded.told


def test_a_deadline_that_is_printed_with_its_zone_is_on_the_courses_clock(tmp_path):
    book = row(1, "Sam Lee", due="6 March 2026, 23:59 CET")
    book += row(
        2, "Ana Ruiz", status="Until 13 March 2026, 23:59 CET", due="6 March 2026, 23:59 CET"
    )
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 3, "Ana Ruiz_2": 4}), HEADER + book, *DUE)
    assert own_days(graded) == [None, 13] and "Nobody's due date" not in graded.told


def test_an_unreadable_extension_never_makes_anyone_late(tmp_path):
    book = row(1, "Sam Lee", status="Until 13/03/2026 23:59", submitted="10 March 2026, 9:00 AM")
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 3}), HEADER + book, *DUE)
    assert graded.students["1"]["submitted"] is None and "unsure-time" in graded.flags("1")


@pytest.mark.parametrize(
    ("deadline", "own", "is_told"),
    [(6, [4, None, 9], False), (7, [None, None, 9], True), (3, [4, 6, 9], True)],
)
def test_overrides_beside_the_courses_deadline(tmp_path, deadline, own, is_told):
    book = "".join(row(day, "Sam Lee", due=f"{day} March 2026, 23:59") for day in (4, 6, 9))
    due = f"2026-03-0{deadline} 23:59:59 Europe/Berlin"
    graded = run(tmp_path, in_moodle({"Sam Lee_4": 3}), HEADER + book, "--due", due)
    assert own_days(graded) == own
    assert ("later of the two" in graded.told) == is_told


@pytest.mark.parametrize(
    ("title", "scale"), [("Scale", "Fail\nPass"), ("Skala", "1\n2\n3"), ("Asteikko", "0\n3")]
)
def test_no_points_go_into_a_scale(tmp_path, title, scale):
    header = ["ID", "Name", "Status", "Punkte", title, "Änderbar", "Zeit (a)", "Zeit (b)"]
    book = as_csv([header, ["T1", "Sam Lee", "OK", "", scale, "Ja", "-", "-"]])
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 3}), book)
    assert graded.cells("ID", "Punkte") == {"T1": ""} and "this scale" in graded.told


def test_zeros_are_named(tmp_path):
    book = HEADER + row(1, "Sam Lee") + row(2, "Kim Lee") + row(3, "Wei Wang")
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 0, "Kim Lee_2": 5}), book, "--zero-missing")
    assert "skip a zero on import, so check these there): Sam Lee (1); Wei Wang (3)" in graded.told


@pytest.mark.parametrize(
    ("folder", "name", "group", "is_matched"),
    [
        ("Sam Lee_1", '"Lee, Sam"', "", True),
        ("slee Sam Lee_1", "Sam Lee", "", True),
        ("Sean ONeil_1", "Sean O'Neil", "", True),
        ("Participant_1", "", "", True),
        ("Teilnehmerin_1", "Participant 1 (Sam Lee)", "", True),
        ("Team 7-Sam Lee_1", "Sam Lee", "Team 7", True),
        ("R amp; D_9", "Sam Lee", "R & D", True),
        ("Default group", "Sam Lee", "Default group", True),
        ("Kim Lee_1", "Sam Lee", "", False),
        ("Lee_1", "Sam Lee", "", False),
        ("Team 8_1", "", "Team 7", False),
        ("Team Sam Lee_1", "Sam Lee", "", False),
        ("Lab 2 Team 1_1", "Sam Lee", "Lab 1 Team 2", False),
    ],
)
def test_a_number_counts_only_with_its_name(tmp_path, folder, name, group, is_matched):
    graded = run(tmp_path, in_moodle({folder: 7}), HEADER + row(1, name, group))
    assert graded.cells("Identifier", "Grade") == {"Participant 1": "7" if is_matched else ""}
    assert ("no-submission" not in graded.flags("1")) == is_matched
    assert (graded.feedback_name == "feedback-moodle.zip") == is_matched


def test_groups_get_no_moodle_feedback_without_the_worksheet(tmp_path):
    groups = run(tmp_path, in_moodle({"Team 7_55": 1, "The Pythons_56": 2}))
    assert groups.feedback_name == "reports.zip" and "give the worksheet" in groups.told
    people = run(tmp_path, in_moodle({"Sam Lee_55": 1}))
    assert people.feedback() == {"Sam Lee_55_assignsubmission_file_/feedback.html": 1}
    assert "If this is group work" in people.told


def test_members_copies_show_their_group_without_the_worksheet(tmp_path):
    groups = {
        "Team 7-Sam Lee_1": "Team 7",
        "Team 7-Anne-Marie Roy_2": "Team 7",
        "Lab 1-Team 2-Wei Wang_3": "Lab 1-Team 2",
        "Anne-Sophie Berg_4": "",
        "Team-Red_5": "",
    }
    table = "student,comment\n" + "".join(f"{each},{each}\n" for each in groups.values())
    graded = run(tmp_path, in_moodle(dict.fromkeys(groups, 1)), tables=[table])
    assert graded.each("comment") == {folder[-1]: group for folder, group in groups.items()}


@pytest.mark.parametrize(("due", "own"), [("", None), ("9 March 2026, 23:59", 9)])
def test_an_extension_never_shortens_the_time(tmp_path, due, own):
    book = row(1, "Sam Lee", status="Extension granted until: 5 March 2026, 23:59", due=due)
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 3}), HEADER + book + row(2, "Kim Lee"), *DUE)
    assert own_days(graded) == [own, None]


def test_a_table_can_name_a_group_or_one_member(tmp_path):
    book = HEADER + row(1, "Sam Lee", "A") + row(2, "Sam Lee", "A") + row(3, "Wei Wang", "B")
    table = "student,name,comment\na,,a\n55,,b\nParticipant 2,,c\nSam Lee,,d\n1,,e\n1,B,f\n"
    graded = run(tmp_path, in_moodle({"A_55": 1, "B_1": 2}), book, tables=[table])
    assert graded.each("comment") == {"1": "a\nb\ne", "2": "a\nb\nc", "3": ""}
    for told in ("'Sam Lee' could be 1 or 2", "not for B", "the row's name is B"):
        assert told in graded.told


def test_an_address_is_not_taken_for_a_name(tmp_path):
    book = "Identifier,Email address,Status,Grade\nParticipant 1,sl@example.edu,Submitted,\n"
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 3}), book)
    assert graded.cells("Identifier", "Grade") == {"Participant 1": "3"}


def test_columns_may_be_rearranged(tmp_path):
    header = [*HEADER.strip().split(","), "Feedback comments"]
    times = ["7 March 2026, 9:05 PM", "9 March 2026, 9:05 PM"]
    rows = [
        [f"Participant {number}", name, "Submitted", "", "", "", "20", can_change, *times, "Good"]
        for number, name, can_change in [(1, "Sam Lee", "Yes"), (2, "Kim Wu", "No")]
    ]
    book = as_csv(row[::-1] for row in [header, *rows])
    graded = run(tmp_path, in_moodle({"Sam Lee_1": 3, "Kim Wu_2": 4}), book, *DUE)
    assert graded.cells("Full name", "Grade") == {"Sam Lee": "3", "Kim Wu": ""}
    assert graded.each("submitted")["1"] == "2026-03-07T21:05:00+01:00"
    assert "Good" not in graded.text

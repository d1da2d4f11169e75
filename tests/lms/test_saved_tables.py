"""Tables and times as spreadsheets and an LMS write them."""

import io
import tracemalloc
from datetime import datetime, time

import openpyxl
import pytest
import xlsxwriter
import xlwt
from course_kit import run, work
from kit import write, zipped

from grader.course.tables import read_table, write_workbook
from grader.course.times import read_printed_time, read_typed_time
from grader.errors import UsageError

DUE = read_typed_time("2026-03-06 23:59 Europe/Berlin")
BOOK = [
    ["Student", "ID", "SIS Login ID", "Section", "Lab (7)"],
    ["Points Possible", "", "", "", "20"],
    ["=Núñez & <José>", "4021", "0429", "A", ""],
]


def table_of(tmp_path, content, name="table.csv"):
    return read_table(write(tmp_path / name, content), lambda cells: "student" in cells, "student")


def xlsx(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "d/m/yy h:mm"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    return file.getvalue()


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1252", ["José", "Müller", "Søren Åberg", "Très bien – l’idée", "João", "Groß"]),
        ("cp1251", ["Иван Петров", "Иван", "Хорошо", "Оценка 5, молодец", "Їжак"]),
    ],
)
def test_an_older_encoding_is_read_and_the_guess_is_named(tmp_path, encoding, texts):
    for text in [*texts, " ".join(texts)]:
        table = table_of(tmp_path, f"student;comment\r1;{text}\r".encode(encoding))
        assert table.rows[0][1] == text
        assert encoding in table.notices[0] and "save it as CSV UTF-8" in table.notices[0]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("mac_roman", "Núñez, François"), ("cp1250", "Wałęsa"), ("gbk", "张伟"), ("cp1252", "5 €")],
)
def test_any_other_encoding_shows_a_word_to_check_and_goes_back_as_it_came(
    tmp_path, encoding, text
):
    content = f"student;comment\r1;{text}\r".encode(encoding)
    table = table_of(tmp_path, content)
    word = table.notices[0].split("'")[1]
    assert word in table.rows[0][1] and not word.isascii()
    assert table.form.written([table.header, table.rows[0].cells]) == content


def test_bytes_that_are_no_text_are_refused(tmp_path):
    for content in (b"student\n\x81\x98", "student\n1".encode("utf-32")):
        with pytest.raises(UsageError, match="Save it as CSV UTF-8"):
            table_of(tmp_path, content)


def test_unicode_raises_no_doubt(tmp_path):
    assert table_of(tmp_path, "student\nJosé\n").notices == []


def test_a_workbooks_numbers_and_dates_become_text(tmp_path):
    rows = [
        ["Week 6"],
        [],
        ["student", "score", "due"],
        [4021, 0.1 + 0.2, datetime(2026, 3, 9, 23, 59)],
    ]
    content = xlsx(Notes=[["nothing"]], A=rows, B=rows)
    table = table_of(tmp_path, content, "named wrongly.csv")
    assert (table.rows[0].line, table.rows[0].cells) == (4, ["4021", "0.3", "2026-03-09 23:59:00"])
    assert table.notices[0].endswith("is read, not B.")
    assert read_typed_time(table.rows[0][2], DUE.tzinfo).isoformat() == "2026-03-09T23:59:00+01:00"


# A value, its number format, and what is read. No decimal is lost, and dates are in ISO 8601.
SHOWN = [
    (0.85, "0%", "85%"),
    (0.855, "0.0%", "85.5%"),
    (85, '0"%"', "85%"),
    (429, "0000", "0429"),
    (7.25, "0.0", "7.25"),
    (2.5, "0", "2.5"),
    (time(1, 30), "h:mm", "01:30:00"),
    (-1.5, "0.00;[Red]-0.00", "-1.5"),
    (10, "0", "10"),
    (7.5, '0.0 "days"', "7.5"),
    (7.25, "General", "7.25"),
    (20261234567, "General", "20261234567"),
    ("a\r\nb", "General", "a\r\nb"),
    (True, "General", "TRUE"),
    (datetime(2026, 3, 9), "d/m/yy", "2026-03-09"),
    (datetime(2026, 3, 9), "d/m/yy h:mm", "2026-03-09 00:00:00"),
    (datetime(2026, 3, 9, 23, 59), "d/m/yy", "2026-03-09 23:59:00"),
]
AROUND_THEM = [["student", "score"], ["a", "#REF!"], ["b", "#N/A"], ["c", "2"], ["d", "2"]]


def excel_book():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, AROUND_THEM[0])
        sheet.write_column(1, 0, "abcd")
        sheet.write_formula(1, 1, "=#REF!", None, "#REF!")
        sheet.write_formula(2, 1, "=NA()", None, "#N/A")
        sheet.merge_range(3, 1, 4, 1, 2)
        for line, (value, number_format, _) in enumerate(SHOWN, 5):
            sheet.write(line, 1, value, workbook.add_format({"num_format": number_format}))
    return file.getvalue()


def old_excel_book():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("Sheet1")
    sheet.write(0, 1, "score")
    for line, row in enumerate(AROUND_THEM):
        sheet.write(line, 0, row[0])
    sheet.row(1).set_cell_error(1, "#REF!")
    sheet.row(2).set_cell_error(1, "#N/A!")
    sheet.write_merge(3, 4, 1, 1, 2)
    for line, (value, number_format, _) in enumerate(SHOWN, 5):
        sheet.write(line, 1, value, xlwt.easyxf(num_format_str=number_format))
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def cells_of(table):
    return [table.header, *(row.cells for row in table.rows)]


@pytest.mark.parametrize("book", [excel_book, old_excel_book])
def test_a_workbook_reads_as_its_csv(tmp_path, book):
    expected = AROUND_THEM + [["", shown] for *_, shown in SHOWN]
    assert cells_of(table_of(tmp_path, book())) == expected


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    head = "<table:table-cell><text:p>student</text:p></table:table-cell>"
    table = f'<table:table table:name="A"><table:table-row>{head}</table:table-row>{rows}'
    return zipped({"content.xml": f"<office:body {spaces}>{table}</table:table></office:body>"})


def test_an_opendocument_workbook_reads_as_its_csv(tmp_path):
    rows = """<table:table-row>
     <table:table-cell table:number-columns-repeated="2"><text:p>#REF!</text:p></table:table-cell>
     <table:table-cell office:value-type="percentage" office:value="0.85"
      table:number-rows-spanned="2"><text:p>85%</text:p></table:table-cell>
     <table:table-cell table:number-columns-repeated="16381"/>
    </table:table-row><table:table-row>
     <table:table-cell><office:annotation><text:p>a note</text:p></office:annotation>
      <text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>
     </table:table-cell>
     <table:table-cell office:date-value="2026-03-09T23:58:59.9999"><text:p>9.3.26 23:59</text:p>
     </table:table-cell><table:covered-table-cell/>
    </table:table-row><table:table-row table:number-rows-repeated="1048572">
     <table:table-cell table:number-columns-repeated="16384"/>
    </table:table-row><table:table-row>
     <table:table-cell office:date-value="2026-03-09"><text:p>9.3.26</text:p></table:table-cell>
     <table:table-cell office:value="1"><text:p>TRUE</text:p></table:table-cell>
     <table:table-cell office:value="7.25"><text:p>7,3</text:p></table:table-cell>
    </table:table-row>"""
    table = table_of(tmp_path, ods(rows))
    assert [(row.line, row.cells) for row in table.rows] == [
        (2, ["#REF!", "#REF!", "85%"]),
        (3, ["a  b\nc", "2026-03-09 23:59:00", "85%"]),
        (1048576, ["2026-03-09", "TRUE", "7.25"]),
    ]


def test_a_formula_that_was_never_worked_out_is_not_blank(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (["student", "score"], ["a", "=2+3"]):
        workbook.active.append(row)
    workbook.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx", bool, "").rows[0].cells == ["a", "=2+3"]


def test_a_hidden_sheet_comes_after_those_that_are_shown(tmp_path):
    workbook = openpyxl.load_workbook(
        io.BytesIO(xlsx(Old=[["student"], [1]], New=[["student"], [2]]))
    )
    workbook.active = 1
    workbook["Old"].sheet_state = "hidden"
    workbook.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx", bool, "").rows[0].cells == ["2"]


def test_memory_follows_the_cells_that_are_used(tmp_path):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column(0, 0, ["student", *range(1000)])
        sheet.write("XFD50000", "x")
    table_of(tmp_path, excel_book())  # so that importing the library is not counted
    tracemalloc.start()
    table = table_of(tmp_path, file.getvalue())
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (table.rows[-1].line, table.rows[-1].cells) == (50000, ["", "x"])
    assert most < 20 * 2**20


@pytest.mark.parametrize(
    "content",
    [
        lambda: excel_book()[:-40],
        lambda: old_excel_book()[:900],
        lambda: zipped({"word/document.xml": ""}),
        lambda: ods("<table:table-row>"),
    ],
)
def test_a_damaged_workbook_is_refused(tmp_path, content):
    with pytest.raises(UsageError, match="cannot be opened as a workbook"):
        table_of(tmp_path, content())


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_workbook_comes_back_as_a_workbook_and_as_csv_to_import(tmp_path, suffix):
    book = write_workbook(suffix, BOOK, 4)
    graded = run(tmp_path, {"0429.py": work(17.5)}, book, name=f"export{suffix}")
    assert graded.cells("ID", "Lab (7)") == {"4021": "17.5"}
    copy = write(tmp_path / f"copy{suffix}", graded.files[f"gradebook{suffix}"])
    assert read_table(copy, bool, "").rows[1].cells == [*BOOK[2][:4], "17.5"]
    assert write_workbook(suffix, BOOK, 4) == book


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Friday, 6 March 2026, 9:05 PM", "2026-03-06T21:05:00"),
        ("Friday, 6 March 2026 21:05:33 o'clock GMT", "2026-03-06T21:05:33+00:00"),
        ("Monday, March 9, 2026 12:05:33\u202fAM EDT", "2026-03-09T00:05:33-04:00"),
        ("March 6, 2026 9:05:33 PM GMT+05:30", "2026-03-06T21:05:33+05:30"),
        ("Sept 6, 2026 115 PM", "2026-09-06T13:15:00"),
        ("Mar 6, 2026 12:15 PM", "2026-03-06T12:15:00"),
        ("Freitag, 6. März 2026, 21:05", "2026-03-06T21:05:00"),
        ("06.03.2026 21:05", "2026-03-06T21:05:00"),
        ("dimanche 1er févr. 2026 à 21 h 05", "2026-02-01T21:05:00"),
        ("mardi 7 juil. 2026, 09:05", "2026-07-07T09:05:00"),
        ("martes, 6 de octubre de 2026, 9:05 p. m.", "2026-10-06T21:05:00"),
        ("terça-feira, 6 out. 2026, 21:05", "2026-10-06T21:05:00"),
        ("3 days 2 hours late - Extension granted until: 6 May 2026, 21:05", "2026-05-06T21:05:00"),
        ("2026-03-06T21:05:33Z", "2026-03-06T21:05:33+00:00"),
        ("06/03/2026 21:05", None),
        ("6 jui 2026 21:05", None),
        ("31 February 2026, 21:05", None),
        ("-", None),
    ],
)
def test_times_in_each_language(text, time):
    read = read_printed_time(text)
    assert (read and read.isoformat()) == time

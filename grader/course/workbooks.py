"""Reads the cells of a workbook as its CSV would spell them, and writes plain workbooks.

Only the cells that hold something are kept, wherever they lie. The libraries are imported only
when a workbook is met.
"""

import html
import io
import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, iterparse

from grader.errors import UsageError

Cell = str | float

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how each kind of file starts
_DIGITS_SHOWN = 15  # by a spreadsheet; the rest of a float is noise
_LITERAL = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].')  # in a number format: text, colour or padding
_NO_PLAIN_NUMBER = re.compile(r"#.*|Err:.*|.*%|\D+")  # an error, a percentage, or such as TRUE
_MOST_CELLS = 2_000_000  # a class of 5,000 with 400 columns
_FIXED_DATE = datetime(1980, 1, 1)  # so that the same rows always give the same bytes
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_ODS_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_ODS_MANIFEST = f"""<?xml version="1.0" encoding="UTF-8"?>
<manifest:manifest manifest:version="1.2"
 xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">
<manifest:file-entry manifest:full-path="/" manifest:media-type="{_ODS_TYPE}"/>
<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>
</manifest:manifest>"""
_ODS_CONTENT = """<?xml version="1.0" encoding="UTF-8"?>
<office:document-content office:version="1.2"
 xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
 xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0">
<office:body><office:spreadsheet><table:table table:name="Sheet1"><table:table-column/>
{rows}
</table:table></office:spreadsheet></office:body></office:document-content>"""


@dataclass
class _Sheet:
    """The cells that hold something. Lines and columns count from 1."""

    name: str
    cells: dict[tuple[int, int], str] = field(default_factory=dict)  # by line and column
    merged_down_to: dict[tuple[int, int], int] = field(default_factory=dict)  # the last line

    def put(self, line: int, column: int, text: str) -> None:
        if text:
            self.cells[line, column] = text
        if len(self.cells) > _MOST_CELLS:
            raise ValueError(f"the sheet {self.name!r} has more than {_MOST_CELLS:,} cells")

    def rows(self) -> dict[int, list[str]]:
        """A cell that is merged over several rows counts for each of them that is in use."""
        lines = sorted({line for (line, _), text in self.cells.items() if text.strip()})
        columns = sorted({column for _, column in self.cells})
        for (first, column), last in self.merged_down_to.items():
            for line in lines[bisect_right(lines, first) : bisect_right(lines, last)]:
                self.put(line, column, self.cells.get((first, column), ""))
        return {line: [self.cells.get((line, column), "") for column in columns] for line in lines}


def is_workbook(data: bytes) -> bool:
    """Tells by the content, since Blackboard's `.xls` is really text."""
    return data.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(path: Path, data: bytes) -> dict[str, dict[int, list[str]]]:
    """Returns each sheet by its name, as rows by their line, without blank rows and columns."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            return {sheet.name: sheet.rows() for sheet in _sheets(data)}
    except Exception as error:  # the libraries raise all kinds on a damaged file
        raise UsageError(
            f"{path} cannot be opened as a workbook ({error}). "
            "Save it again as .xlsx, .ods or CSV UTF-8, without a password."
        ) from None


def _sheets(data: bytes) -> Iterator[_Sheet]:
    if data.startswith(_OLD_EXCEL):
        return _xls_sheets(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return _ods_sheets(archive.open("content.xml"))
    return _xlsx_sheets(data)


def _xlsx_sheets(data: bytes) -> Iterator[_Sheet]:
    from openpyxl.reader.excel import ExcelReader

    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    reader.read()
    parts = {listed.name: link.target for listed, link in reader.parser.find_sheets()}
    for source in sorted(reader.wb.worksheets, key=lambda each: each.sheet_state != "visible"):
        sheet = _Sheet(source.title)
        source.reset_dimensions()  # or each row is filled up to the furthest cell
        for row in source.iter_rows():
            for cell in row:
                if cell.value is not None:
                    text = _as_text(cell.value, cell.number_format)
                    sheet.put(cell.row, cell.column, text.replace("_x000D_", "\r"))
        _add_what_openpyxl_skips(sheet, reader.archive.open(parts[source.title]))
        yield sheet


def _add_what_openpyxl_skips(sheet: _Sheet, part: IO[bytes]) -> None:
    """Merged cells, and formulas that no spreadsheet has worked out yet, which are not blank."""
    from openpyxl.utils import coordinate_to_tuple

    for _, element in iterparse(part):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            first, _, last = element.attrib["ref"].partition(":")
            last_line, _ = coordinate_to_tuple(last or first)
            sheet.merged_down_to[coordinate_to_tuple(first)] = last_line
        elif tag == "c" and element.get("t", "n") == "n" and not element.findtext("{*}v"):
            formula = element.findtext("{*}f")
            if formula is not None:
                line, column = coordinate_to_tuple(element.attrib["r"])
                sheet.put(line, column, f"={formula}")
        elif tag == "row":
            element.clear()


def _xls_sheets(data: bytes) -> Iterator[_Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    for source in sorted(book.sheets(), key=lambda each: each.visibility):
        sheet = _Sheet(source.name)
        for line, row in enumerate(source.get_rows(), 1):
            for column, cell in enumerate(row, 1):
                value = cell.value
                if cell.ctype == xlrd.XL_CELL_DATE:
                    value = xlrd.xldate_as_datetime(value, book.datemode)
                    value = value.time() if cell.value < 1 else value
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    value = bool(value)
                elif cell.ctype == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code[value]
                number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                sheet.put(line, column, _as_text(value, number_format or ""))
        for above, last_line, left, _ in source.merged_cells:
            sheet.merged_down_to[above + 1, left + 1] = last_line
        yield sheet


def _ods_sheets(content: IO[bytes]) -> Iterator[_Sheet]:
    """The file holds a run of equal cells or rows only once, and each cell as it is shown too."""
    sheet, line = _Sheet(""), 1
    for _, element in iterparse(content):
        if element.tag == f"{_TABLE}table-row":
            lines = range(line, line + _ods_count(element, "rows-repeated"))
            _add_ods_row(sheet, element, lines)
            line = lines.stop
            element.clear()
        elif element.tag == f"{_TABLE}table":
            sheet.name = element.get(f"{_TABLE}name", "")
            yield sheet
            sheet, line = _Sheet(""), 1


def _add_ods_row(sheet: _Sheet, row: Element, lines: range) -> None:
    first_column = 1
    for cell in row:
        columns = range(first_column, first_column + _ods_count(cell, "columns-repeated"))
        first_column = columns.stop
        text = _ods_text(cell)
        if not text:
            continue
        for column in columns:
            for line in lines:
                sheet.put(line, column, text)
        lines_spanned = _ods_count(cell, "rows-spanned")
        if lines_spanned > 1:
            sheet.merged_down_to[lines.start, columns.start] = lines.start + lines_spanned - 1


def _ods_count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _ods_text(cell: Element) -> str:
    for gap in cell.iter(f"{_TEXT}s"):
        gap.text = " " * int(gap.get(f"{_TEXT}c", 1))
    for gap in (*cell.iter(f"{_TEXT}tab"), *cell.iter(f"{_TEXT}line-break")):
        gap.text = "\t" if gap.tag.endswith("tab") else "\n"
    shown = "\n".join("".join(paragraph.itertext()) for paragraph in cell.findall(f"{_TEXT}p"))
    date, point, fraction = cell.get(f"{_OFFICE}date-value", "").partition(".")
    if date:
        moment = datetime.fromisoformat(date) + timedelta(seconds=float(f"0{point}{fraction}"))
        return _as_text(moment, "h" if ":" in shown else "")
    number = cell.get(f"{_OFFICE}value")
    if not number or _NO_PLAIN_NUMBER.fullmatch(shown):
        return shown
    if cell.get(f"{_OFFICE}value-type") == "percentage":
        return _as_text(float(number), "%")
    has_zeros_in_front = shown.isdecimal() and shown.startswith("0")
    return _as_text(float(number), "0" * len(shown) if has_zeros_in_front else "")


def _as_text(value: object, number_format: str) -> str:
    """The cell as a CSV would have it, but with all of its decimals, and a date in ISO 8601."""
    codes = _LITERAL.sub("", number_format).partition(";")[0]
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        # A time is stored as a fraction of a day, so 23:59 can come back as 23:58:59.999.
        moment = (value + timedelta(seconds=0.5)).replace(microsecond=0)
        is_day = moment.time() == time() and "h" not in codes.lower()
        return str(moment.date() if is_day else moment)
    if not isinstance(value, int | float):
        return str(value)
    text = f"{value * 100 if '%' in codes else value:.{_DIGITS_SHOWN}g}"
    if "%" in number_format:
        return f"{text}%"
    if text.isdecimal() and not codes.strip("0"):  # `0000` shows the id 429 as 0429
        return text.zfill(len(codes))
    return text


def as_xlsx(rows: list[list[Cell]]) -> bytes:
    """Returns an Excel workbook of one sheet."""
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        workbook.set_properties({"created": _FIXED_DATE})
        sheet = workbook.add_worksheet()
        for line, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, float):
                    sheet.write_number(line, column, cell)
                elif cell:
                    sheet.write_string(line, column, cell)  # never a formula or a link
        sheet.autofit()
    return file.getvalue()


def as_ods(rows: list[list[Cell]]) -> bytes:
    """Returns an OpenDocument workbook of one sheet."""
    lines = []
    for row in rows:
        lines.append(f"<table:table-row>{''.join(map(_ods_cell, row))}</table:table-row>")
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("mimetype"), _ODS_TYPE)  # must be first, and stored
        archive.writestr(zipfile.ZipInfo("META-INF/manifest.xml"), _ODS_MANIFEST)
        archive.writestr(zipfile.ZipInfo("content.xml"), _ODS_CONTENT.format(rows="".join(lines)))
    return file.getvalue()


def _ods_cell(cell: Cell) -> str:
    if isinstance(cell, float):
        return f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
    lines = html.escape(_NOT_IN_XML.sub("", cell)).splitlines()
    paragraphs = "".join(f"<text:p>{line}</text:p>" for line in lines)
    return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

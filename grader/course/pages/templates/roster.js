// Searches, sorts and filters the roster, and steps through the reports of those who are left.
// The choices are kept in the page's address, so they are still there after Back or a reload, and
// an assistant can bookmark their section.

// Unicode takes the accent off é, but counts these as letters of their own.
const PLAIN_LETTERS = {
  ł: "l", ø: "o", đ: "d", ð: "d", ı: "i", ħ: "h", ŧ: "t", ŋ: "n", ə: "e",
  ɗ: "d", ɓ: "b", ƙ: "k", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ",
};
// Passports and e-mail addresses write Müller as Mueller, and Đoković as Djokovic.
const SPELLED_OUT = { ä: "ae", ö: "oe", ü: "ue", ø: "oe", å: "aa", đ: "dj" };
const APOSTROPHES = /['’‘`´ʼʻ′]/g;
const BETWEEN_WORDS = /[^\p{L}\p{N}]+/u;

function replaceLetters(text, replacements) {
  return text.replace(/[^\0-\x7f]/g, (letter) => replacements[letter] ?? letter);
}

// The words of a text, in lower case and without accents or apostrophes.
function plainWords(text) {
  const decomposed = text.replace(APOSTROPHES, "").normalize("NFKD").toLowerCase();
  const plain = replaceLetters(decomposed.replace(/\p{M}/gu, ""), PLAIN_LETTERS);
  return plain.split(BETWEEN_WORDS).filter(Boolean);
}

// Both ways to write a text in plain letters, each as a list of words.
function spellings(text) {
  const spelledOut = replaceLetters(text.normalize("NFC").toLowerCase(), SPELLED_OUT);
  return [plainWords(text), plainWords(spelledOut)];
}

// Prepares a row for searching. Any part of a name or an id is found. Of the rest, only the start
// of a word is, so that "late" does not find "calculate".
function searchable(who, rest) {
  return {
    who: spellings(who).map((words) => words.join("")).join(" "),
    rest: ` ${plainWords(rest).join(" ")}`,
  };
}

// Whether the row has every typed word, in any order.
function isFound(typedSpellings, { who, rest }) {
  const hasWord = (word) => who.includes(word) || rest.includes(` ${word}`);
  return typedSpellings.some((words) => words.every(hasWord));
}

const roster = document.getElementById("roster");
const tableBody = roster.querySelector("tbody");
const headings = [...roster.querySelectorAll("thead th:has(button)")];
const searchBox = roster.querySelector("input");
const sectionBox = roster.querySelector("select");
const reader = document.getElementById("reader");
const collator = new Intl.Collator(undefined, { numeric: true });
const students = [...tableBody.rows].map(readRow);

// The rows arrive in the order of their ids.
let sortColumn = headings.findIndex((heading) => heading.matches(".id"));
let sortDirection = "ascending";
let reading = ""; // the id of the student whose report is open

function readRow(row) {
  const who = textOf(row.querySelectorAll(".name, .id"));
  const rest = textOf(row.querySelectorAll(".section, .status, .mistakes"));
  return { row, text: searchable(`${who} ${row.dataset.logins}`, `${rest} ${row.dataset.words}`) };
}

function textOf(cells) {
  return [...cells].map((cell) => cell.textContent).join(" ");
}

function filterRows() {
  const typed = spellings(searchBox.value);
  let shown = 0;
  for (const { row, text } of students) {
    const sections = row.dataset.sections.split("\n");
    const isInSection = !sectionBox.value || sections.includes(sectionBox.value);
    row.hidden = !(isInSection && isFound(typed, text));
    if (!row.hidden) shown += 1;
  }
  roster.querySelector("[role=status]").textContent = describeFilter(shown);
}

// On paper the boxes are gone, so this sentence must say what is left out.
function describeFilter(shown) {
  const filters = [];
  if (sectionBox.value) filters.push(`section ${sectionBox.value}`);
  if (searchBox.value.trim()) filters.push(`“${searchBox.value.trim()}”`);
  const count = `Showing ${shown} of ${students.length}`;
  if (filters.length === 0) return count;
  return `${count}, filtered by ${filters.join(" and ")}`;
}

function sortKey(row) {
  const cell = row.cells[sortColumn];
  if (!cell.matches(".number")) return cell.textContent.trim();
  const number = parseFloat(cell.textContent);
  if (Number.isNaN(number)) return -Number.MAX_VALUE; // no score at all is below 0
  return number;
}

function compareKeys(one, other) {
  if (typeof one === "number") return one - other;
  return collator.compare(one, other);
}

function sortRows() {
  const sign = sortDirection === "ascending" ? 1 : -1;
  const keyed = students.map(({ row }) => ({ row, key: sortKey(row) }));
  keyed.sort((one, other) => sign * compareKeys(one.key, other.key));
  tableBody.replaceChildren(); // moving rows that are still in the page is many times slower
  tableBody.append(...keyed.map(({ row }) => row));
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[sortColumn].setAttribute("aria-sort", sortDirection);
}

function chooseColumn(column) {
  const isReversing = column === sortColumn && sortDirection === "ascending";
  sortColumn = column;
  sortDirection = isReversing ? "descending" : "ascending";
  sortRows();
  saveChoices();
}

function addressFor(student) {
  const choices = new URLSearchParams({
    search: searchBox.value, section: sectionBox.value, sort: sortColumn, order: sortDirection,
  });
  if (student) choices.set("read", student);
  return `?${choices}${location.hash}`;
}

function saveChoices() {
  history.replaceState(null, "", addressFor(reading));
}

function idOf(row) {
  return row.querySelector(".id").textContent;
}

// Shows one student's code, with links to their neighbours among the rows that are shown.
function read(student) {
  const rows = [...tableBody.rows].filter((row) => !row.hidden && row.querySelector(".read a"));
  const at = rows.findIndex((row) => idOf(row) === student);
  reading = at < 0 ? "" : student;
  saveChoices();
  if (!reading) return reader.close();

  const row = rows[at];
  const facts = [student, row.querySelector(".section")?.textContent, `${at + 1} of ${rows.length}`];
  reader.querySelector("strong").textContent = row.querySelector(".name").textContent;
  reader.querySelector(".muted").textContent = facts.filter(Boolean).join(" · ");
  reader.querySelector(".back").href = addressFor("");
  linkTo(rows[at - 1], "prev", (name) => `← Previous: ${name}`);
  linkTo(rows[at + 1], "next", (name) => `Next: ${name} →`);

  // A new frame, since Back would otherwise go through every report that the old one has shown.
  const frame = document.createElement("iframe");
  frame.title = "Report";
  frame.src = row.querySelector(".read a").href;
  reader.querySelector("iframe").replaceWith(frame);
  if (!reader.open) reader.showModal();
}

function linkTo(row, relation, words) {
  const link = reader.querySelector(`[rel=${relation}]`);
  link.hidden = !row;
  if (!row) return;
  link.dataset.student = idOf(row);
  link.href = addressFor(idOf(row));
  link.textContent = words(row.querySelector(".name").textContent);
}

// The link that was clicked, unless the click is meant to open a new tab. It is then not followed.
function takenLink(click, selector) {
  const link = click.target.closest(selector);
  if (!link || click.ctrlKey || click.metaKey || click.shiftKey) return null;
  click.preventDefault();
  return link;
}

function readFromAddress() {
  read(new URLSearchParams(location.search).get("read"));
}

function restoreChoices() {
  const choices = new URLSearchParams(location.search);
  searchBox.value = choices.get("search") ?? "";
  sectionBox.value = choices.get("section") ?? "";
  if (sectionBox.selectedIndex < 0) sectionBox.value = ""; // that section is gone
  const column = parseInt(choices.get("sort"));
  if (headings[column]) sortColumn = column;
  if (choices.get("order") === "descending") sortDirection = "descending";
}

for (const box of [searchBox, sectionBox]) {
  box.addEventListener("input", filterRows);
  box.addEventListener("input", saveChoices);
}
for (const [column, heading] of headings.entries()) {
  heading.addEventListener("click", () => chooseColumn(column));
}
tableBody.addEventListener("click", (click) => {
  const link = takenLink(click, ".read a");
  if (!link) return;
  history.pushState(null, ""); // so that Back leads to the roster
  read(idOf(link.closest("tr")));
});
reader.addEventListener("click", (click) => {
  const link = takenLink(click, "a");
  if (link) read(link.dataset.student);
});
reader.addEventListener("close", () => reader.open || read("")); // as Escape closes it
window.addEventListener("popstate", readFromAddress);
restoreChoices();
filterRows();
sortRows();
readFromAddress();

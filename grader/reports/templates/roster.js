// Sorts and searches the roster. Without it the table is still complete.
const roster = document.getElementById("roster");
const body = roster.querySelector("tbody");
const headers = [...roster.querySelectorAll("th")];
const search = roster.querySelector("input");
const collator = new Intl.Collator(undefined, { numeric: true });
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...body.rows].map((row) => {
  const cells = [...row.cells];
  return {
    row,
    text: plain(cells.map((cell) => cell.textContent).join(" ")),
    keys: cells.map((cell) => ("number" in cell.dataset ? Number(cell.dataset.number) : cell.textContent.trim())),
  };
});

function filter() {
  const words = plain(search.value).split(/\s+/);
  for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
  const shown = rows.filter(({ row }) => !row.hidden).length;
  roster.querySelector("[role=status]").textContent = `Showing ${shown} of ${rows.length}`;
}

function sortBy(column) {
  const sign = headers[column].getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const header of headers) header.removeAttribute("aria-sort");
  headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  rows.sort((a, b) => sign * compare(a.keys[column], b.keys[column]));
  body.replaceChildren(); // moving rows that are still in the page is many times slower
  body.append(...rows.map(({ row }) => row));
}

search.addEventListener("input", filter);
headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));
filter();

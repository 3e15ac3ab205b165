// Sort the list of students by the column whose title is clicked. A second click reverses it.
const table = document.getElementById("students");
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

function compare(a, b) {
  if ("number" in a.dataset) return a.dataset.number - b.dataset.number;
  return collator.compare(a.textContent.trim(), b.textContent.trim());
}

for (const [column, header] of headers.entries()) {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const rows = [...table.tBodies[0].rows];
    rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    table.tBodies[0].append(...rows);
  });
}

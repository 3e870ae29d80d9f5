// On a phone, a table that is too wide becomes a list of its rows, each value under its heading.
// A table marked [data-keeps-columns], such as a spreadsheet's preview, scrolls instead.

const phone = matchMedia("(max-width: 40rem)");

const MOST_BESIDE = 80; // Characters. A longer value goes beneath its heading, as a field does.

function label(cell, heading) {
  const text = cell.textContent.trim().replace(/\s+/g, " ");
  if (!text && !cell.children.length) cell.replaceChildren(); // So that it is :empty, and left out.
  // The first cell is the row's title, but a bare number needs its heading too.
  if (!heading || (cell.cellIndex === 0 && !/^[\d,.]+$/.test(text))) return;
  cell.dataset.label = heading;
  cell.classList.toggle("beside-label", text.length <= MOST_BESIDE && !cell.querySelector("select, input"));
}

function labelCells(table) {
  const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
  for (const row of table.querySelectorAll("tbody > tr, tfoot > tr")) {
    let column = 0;
    for (const cell of row.cells) {
      label(cell, headings[column]);
      column += cell.colSpan;
    }
  }
}

function isTooWide(table) {
  const { paddingLeft, paddingRight } = getComputedStyle(table.parentElement);
  const room = table.parentElement.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
  return table.checkVisibility() && table.offsetWidth > room + 1;
}

function fitTables() {
  if (!phone.matches) return;
  const tables = document.querySelectorAll("table:has(> thead):not([data-keeps-columns], .as-list)");
  for (const table of [...tables].filter(isTooWide)) {
    labelCells(table);
    table.classList.add("as-list");
  }
}

for (const event of ["load", "resize", "toggle", "htmx:afterSettle"]) addEventListener(event, fitTables, { capture: true });
fitTables();

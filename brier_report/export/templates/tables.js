"use strict";
for (const table of document.querySelectorAll("table")) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  if (rows.length < 2) continue;

  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.title = "Sort";
    header.append(button);
    const text = (row) => row.cells[column].firstChild?.textContent ?? "";
    const number = (row) => parseFloat(text(row).replace("−", "-").replace(/[,≈<>]/g, ""));
    button.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const decimals = header.classList.contains("r") || rows.every((row) => /^[01](\.\d+)?( |$)/.test(text(row)));
      const order = decimals
        ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || sign * (number(a) - number(b)) || 0
        : (a, b) => sign * text(a).localeCompare(text(b), "en", { numeric: true });
      body.append(...[...rows].sort(order));
    });
  });

  if (rows.length < 8 && !["Id", "Row"].includes(headers[0].textContent)) continue;
  const filter = document.createElement("input");
  Object.assign(filter, { type: "search", className: "filter", placeholder: `Filter by ${headers[0].textContent.toLowerCase()}` });
  filter.setAttribute("aria-label", filter.placeholder);
  filter.addEventListener("input", () => {
    const wanted = filter.value.trim().toLowerCase();
    for (const row of rows) {
      const names = [...row.querySelectorAll("td:not(.r)")].map((cell) => cell.textContent.toLowerCase());
      row.hidden = !names.some((name) => name.includes(wanted));
    }
    if (table.tFoot) table.tFoot.hidden = wanted !== "";
  });
  table.parentElement.before(filter);
}

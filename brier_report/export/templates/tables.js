"use strict";
// Sorts and filters the tables. Each one's view is kept in the history, so Back returns to it.
{
  const MOST_SHOWN = 100;
  const FEWEST_FILTERED = 8;
  const collator = new Intl.Collator("en", { numeric: true });
  const views = history.state?.views ?? {};
  const remember = () => history.replaceState({ views }, "");
  addEventListener("hashchange", remember);

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const firstLine = (cell) => [...cell.childNodes].filter((node) => node.nodeName !== "SMALL").map((node) => node.textContent).join("").trim();
  const counted = (count) => count.toLocaleString("en");

  // A column's ranks come from its figures before rounding. One with none, such as a user's own frame, has only its text.
  const sortKeys = (header, cells) => {
    if (header.dataset.ranks) return JSON.parse(header.dataset.ranks);
    const texts = cells.map(firstLine);
    const areFigures = header.classList.contains("r") || texts.every((text) => /^[01](\.\d+)?( |$)/.test(text));
    if (!areFigures) return texts;
    return texts.map((text) => parseFloat(text.replaceAll("−", "-").replace(/[,≈<>]/g, ""))).map((key) => (isNaN(key) ? null : key));
  };

  // Rows with no figure come last, either way.
  const compare = (one, other, sign) => {
    if (one === null || other === null) return (one === null) - (other === null);
    return sign * (typeof one === "string" ? collator.compare(one, other) : one - other);
  };

  const enhance = (table, view) => {
    const body = table.tBodies[0];
    const rows = [...body.rows];
    const headers = [...table.tHead.rows[0].cells];
    const listsRecords = "records" in table.dataset;
    const words = new Map(rows.map((row) => {
      const cells = [...row.querySelectorAll("td:not(.r)")];
      return [row, folded(cells.flatMap((cell) => [...cell.childNodes]).map((node) => node.textContent).join(" "))];
    }));
    const status = element("p", { className: "status" });
    status.setAttribute("role", "status");
    const more = element("button", { className: "more", hidden: true });

    const sort = () => {
      for (const header of headers) header.removeAttribute("aria-sort");
      const places = [...rows.keys()];
      if (view.sign) {
        const header = headers[view.column];
        header.setAttribute("aria-sort", view.sign > 0 ? "ascending" : "descending");
        const keys = sortKeys(header, rows.map((row) => row.cells[view.column]));
        places.sort((one, other) => compare(keys[one], keys[other], view.sign));
      }
      body.replaceChildren(); // emptying it first is far quicker than moving each row
      body.append(...places.map((place) => rows[place]));
    };

    const report = (matches) => {
      const wanted = view.filter.trim();
      status.replaceChildren();
      if (!wanted) return;
      const total = counted(rows.length);
      status.append(matches ? `${counted(matches)} of the ${total} rows listed here.` : `No match in the ${total} rows listed here.`);
      if (!listsRecords) return;
      const page = table.dataset.records;
      if (page) status.append(" ", element("a", { href: `${page}#id=${encodeURIComponent(wanted)}`, textContent: `Look for ${wanted} among all the records` }));
      else status.append(" worksheet.csv has every record.");
    };

    const filter = () => {
      const wanted = folded(view.filter).split(/[\s,]+/).filter(Boolean);
      let matches = 0;
      for (const row of [...body.rows]) {
        const isMatch = wanted.every((word) => words.get(row).includes(word));
        if (isMatch) matches += 1;
        row.hidden = !isMatch || (matches > MOST_SHOWN && !view.showsAll);
      }
      more.hidden = matches <= MOST_SHOWN || view.showsAll;
      more.textContent = `Show all ${counted(matches)} rows`;
      if (table.tFoot) table.tFoot.hidden = matches < rows.length; // the total is of every row
      report(matches);
    };

    const change = (changes) => {
      Object.assign(view, changes);
      if ("sign" in changes) sort();
      filter();
      remember();
    };

    // The button lies over the header's text, which a browser would not repeat on each printed page from inside it.
    const offerSort = (header, column) => {
      const button = element("button", { title: `Sort by ${header.textContent}` });
      button.addEventListener("click", () => {
        const signs = [1, -1, 0]; // up, down, and as at first
        const last = view.column === column ? signs.indexOf(view.sign) : -1;
        change({ column, sign: signs[(last + 1) % signs.length] });
      });
      header.append(button);
    };

    if (rows.length > 1) headers.forEach(offerSort);
    if (rows.length >= FEWEST_FILTERED || listsRecords) {
      const placeholder = listsRecords ? `Filter by ${headers[0].textContent.toLowerCase()}` : "Filter the rows";
      const box = element("input", { type: "search", className: "filter", autocomplete: "off", placeholder, value: view.filter });
      box.setAttribute("aria-label", placeholder);
      box.addEventListener("input", () => change({ filter: box.value }));
      table.parentElement.before(box, status);
      table.parentElement.after(more);
    }
    more.addEventListener("click", () => {
      change({ showsAll: true });
      table.parentElement.focus({ preventScroll: true });
    });
    if (view.sign) sort();
    filter();
  };

  document.querySelectorAll("table.sortable").forEach((table, place) => {
    views[place] ??= { column: 0, sign: 0, filter: "", showsAll: false };
    enhance(table, views[place]);
  });
}

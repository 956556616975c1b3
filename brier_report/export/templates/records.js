"use strict";
// The address's fragment is the whole state, as in #status=void&sort=-forecast&page=2.
const { columns, rows, pageSize, isWhole } = JSON.parse(document.getElementById("data").textContent);
const [form, table, count, nothing, pages, previous, next, clear] =
  ["filters", "records", "count", "nothing", "pages", "previous", "next", "clear"].map((id) => document.getElementById(id));
const controls = [...form.querySelectorAll("input, select")];
const headers = [...table.tHead.rows[0].cells];
const placeOf = (key) => columns.findIndex((column) => column.key === key);
const MOST_PRINTED = 2000;
const orders = new Map();
let matching = rows;
let page = 1;
let typingIn = null;

const state = () => new URLSearchParams(location.hash.slice(1));
const spelt = (text) => text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
const whole = (number) => number.toLocaleString("en");

// As the report writes a score. Python rounds a float's exact value, and a tie to the even digit.
function score(value) {
  if (value && value < 1e-12) return value.toExponential(2).replace("-", "−");
  const places = value && value < 0.001 ? 2 - Math.floor(Math.log10(value)) : 4;
  const digits = { minimumFractionDigits: places, maximumFractionDigits: places, roundingMode: "halfEven" };
  return new Intl.NumberFormat("en", digits).format(value.toFixed(100));
}

function cellText(column, cell) {
  if (cell === null) return "";
  if (column.choices.length) return column.choices[cell][1];
  return column.is_rounded ? score(Number(cell)) : spelt(cell);
}

// A number for each row to sort by. The rows come in the order of their ids.
function sortKeys(place) {
  const column = columns[place];
  if (column.key === "id") return rows.map((_, at) => at);
  const cells = rows.map((row) => row[place]);
  if (column.is_number || column.choices.length) return cells.map((cell) => (cell === null ? null : Number(cell)));
  const texts = [...new Set(cells)].filter((cell) => cell !== null).sort(new Intl.Collator("en", { numeric: true }).compare);
  const ranks = new Map(texts.map((text, rank) => [text, rank]));
  return cells.map((cell) => ranks.get(cell) ?? null);
}

// Blanks come last either way.
function sorted(sort) {
  const place = placeOf(sort.replace(/^-/, ""));
  if (place < 0) return rows;
  if (!orders.has(sort)) {
    const [keys, sign] = [sortKeys(place), sort.startsWith("-") ? -1 : 1];
    const order = [...rows.keys()].sort((a, b) => (keys[a] === null) - (keys[b] === null) || sign * (keys[a] - keys[b]));
    orders.set(sort, order.map((at) => rows[at]));
  }
  return orders.get(sort);
}

function testFor(name, wanted) {
  const [id, forecast, place] = ["id", "forecast", name].map(placeOf);
  const text = folded(wanted).trim();
  if (name === "id") return (row) => folded(row[id]).includes(text);
  if (name === "from") return (row) => row[forecast] !== null && Number(row[forecast]) >= Number(wanted);
  if (name === "under") return (row) => row[forecast] !== null && Number(row[forecast]) < Number(wanted);
  const choice = columns[place].choices.findIndex(([value]) => value === wanted);
  return (row) => row[place] === choice;
}

function showControl(control, wanted) {
  if (control.options && ![...control.options].some((option) => option.value === wanted)) {
    control.append(new Option(spelt(wanted), wanted)); // a link may ask for a value that no record has
  }
  if (control.value !== wanted) control.value = wanted;
  if (wanted) control.parentElement.hidden = false;
}

// In words, since paper does not show the controls.
function chosen() {
  const words = controls.filter((control) => control.value).map((control) =>
    `${control.previousElementSibling.textContent}: ${control.selectedOptions?.[0].text ?? spelt(control.value)}`);
  return words.length ? ` (${words.join("; ")})` : "";
}

function draw(start, size) {
  const shown = matching.slice(start, start + size);
  table.tBodies[0].replaceChildren(...shown.map((row) => {
    const line = document.createElement("tr");
    columns.forEach((column, place) => {
      Object.assign(line.insertCell(), { textContent: cellText(column, row[place]), className: column.is_number ? "r" : "" });
    });
    return line;
  }));
  const part = shown.length < matching.length ? `${whole(start + 1)} to ${whole(start + shown.length)} of ` : "";
  const found = `${part}${whole(matching.length)} ${matching.length === 1 ? "record" : "records"}`;
  count.textContent = `${matching.length ? found : "No record matches"}${isWhole ? "" : " among those that this page holds"}${chosen()}.`;
}

function show() {
  const asked = state();
  const sort = asked.get("sort") ?? "";
  for (const control of controls) showControl(control, asked.get(control.name) ?? "");
  const tests = controls.filter((control) => control.value).map((control) => testFor(control.name, control.value));
  matching = sorted(sort).filter((row) => tests.every((test) => test(row)));
  const last = Math.max(1, Math.ceil(matching.length / pageSize));
  page = Math.min(last, Math.max(1, parseInt(asked.get("page"), 10) || 1));
  draw((page - 1) * pageSize, pageSize);
  headers.forEach((header, place) => {
    header.removeAttribute("aria-sort");
    if (sort === columns[place].key) header.setAttribute("aria-sort", "ascending");
    if (sort === `-${columns[place].key}`) header.setAttribute("aria-sort", "descending");
  });
  nothing.hidden = matching.length > 0;
  pages.hidden = last === 1;
  previous.setAttribute("aria-disabled", page === 1);
  next.setAttribute("aria-disabled", page === last);
}

// Each choice is a step for Back, and so is all that is typed into one box at a stretch.
function change(values, box = null) {
  const asked = state();
  for (const [name, value] of Object.entries({ page: "", ...values })) {
    if (value) asked.set(name, value);
    else asked.delete(name);
  }
  if (box && box === typingIn) history.replaceState(null, "", `#${asked}`);
  else history.pushState(null, "", `#${asked}`);
  typingIn = box;
  show();
}

function turn(button, step) {
  if (button.getAttribute("aria-disabled") === "true") return;
  change({ page: page + step });
  count.scrollIntoView();
}

for (const control of controls) {
  for (const [value, words] of columns[placeOf(control.name)]?.choices ?? []) control.append(new Option(words, value));
  if (control.options) control.addEventListener("change", () => change({ [control.name]: control.value }));
  else control.addEventListener("input", () => change({ [control.name]: control.value }, control));
}
headers.forEach((header, place) => {
  const { key } = columns[place];
  const button = Object.assign(document.createElement("button"), { type: "button", title: "Sort" });
  button.append(...header.childNodes);
  button.addEventListener("click", () => change({ sort: state().get("sort") === key ? `-${key}` : key }));
  header.append(button);
});
form.addEventListener("submit", (event) => event.preventDefault());
clear.addEventListener("click", () => change(Object.fromEntries(controls.map((control) => [control.name, ""]))));
previous.addEventListener("click", () => turn(previous, -1));
next.addEventListener("click", () => turn(next, 1));
addEventListener("hashchange", () => {
  typingIn = null;
  show();
});
addEventListener("beforeprint", () => draw(matching.length > MOST_PRINTED ? (page - 1) * pageSize : 0, MOST_PRINTED));
addEventListener("afterprint", show);
addEventListener("pageshow", show);
form.hidden = false;
show();

// Tables of numbers, with each cell coloured by its value. See lab/panels.py.

const { html, shown } = shared;

const NARROW = 8; // columns

function tint(value, reach) {
  const share = Math.round(55 * Math.min(1, Math.abs(value) / reach)) || 0;
  const colour = value < 0 ? "--below" : "--yours";
  return `background: color-mix(in srgb, var(${colour}) ${share}%, var(--paper))`;
}

// "+0" and "−0" are small, but not 0.
function brief(value, digits) {
  if (value === undefined) return "";
  if (value && Math.abs(value) < 0.005) return value < 0 ? "−0" : "+0";
  const text = shown(Math.abs(value) < 1 ? value.toFixed(2) : value, digits);
  return digits < 3 ? text.replace(/^(−?)0\./, "$1.") : text;
}

// `cellOf(entry, call)` gives `{value, frame}`. Each call of a cell adds its own column. The
// `headings` are the tokens or the calls.
function table(
  { name, kind, cells, rows: rowNames, along, square },
  cellOf,
  { calls, headings, isCell },
) {
  const rows = cells.map((row) => calls.flatMap((_, call) => row.map((own) => cellOf(own, call))));
  const [isShare, count] = [kind === "attention", rows[0].length];
  const sizes = rows.flat().map(({ value }) => Math.abs(value) || 0);
  const reach = isShare ? 1 : Math.max(...sizes) || 1;
  const width = along || rows.length > 1 ? count : Math.min(count, NARROW); // one long row wraps
  const digits = isShare || width >= NARROW ? 2 : 3;
  const head = along ? headings : rows[0].map((_, n) => `${n}`);
  const label = (text, isToken) => html("span", { class: isToken ? "token" : "index" }, text);
  const cell = ({ value, frame = "" }) =>
    html(
      "span",
      { class: `cell ${frame}`, style: tint(value, reach), title: `${value ?? "not judged"}` },
      isShare && value < 0.005 ? "" : brief(value, digits),
    );
  const nameOf = (row) => label(square ? `${row}: ${headings[row]}` : rowNames[row], square);
  const lines = [];
  for (let start = 0; start < count; start += width) {
    const part = (own) => Array.from({ length: width }, (_, n) => own[start + n] ?? html("i"));
    if (along || count > 1) lines.push(label(""), part(head.map((text) => label(text, along))));
    lines.push(rows.map((row, n) => [nameOf(n), part(row.map(cell))]));
  }
  if (along) {
    const positions = headings.map((_, n) => label(`${n + isCell}`));
    lines.push(label(isCell ? "call" : "position"), positions);
  }
  const about = square ? `${name}: each row says where one token looks` : name;
  const style = `grid-template-columns: max-content repeat(${width}, minmax(max-content, 3em))`;
  return html(
    "figure",
    { "data-name": name },
    html("figcaption", {}, about),
    html("div", { class: "wide" }, html("div", { class: "grid", style }, lines)),
  );
}

Object.assign(shared, { table, tint });

// Making elements. Text is only ever added as text.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(text, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, text);
}

function menu(label, options, chosen, change) {
  const select = html(
    "select",
    { "aria-label": label, onchange: () => change(select.selectedIndex) },
    options.map((option) => html("option", {}, option)),
  );
  select.selectedIndex = chosen;
  return html("label", {}, `${label} `, select);
}

// A number, rounded for reading.
function shown(number, digits = 4) {
  const value = Number(number);
  const plain = Number.isInteger(value) && Math.abs(value) < 1e9;
  const rounded = plain ? value : Number(value.toPrecision(digits));
  const long = rounded && (Math.abs(rounded) >= 1e9 || Math.abs(rounded) < 1e-4);
  return (long ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

Object.assign(shared, { button, html, menu, shown, svg });

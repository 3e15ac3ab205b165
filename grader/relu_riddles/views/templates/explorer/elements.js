// Making elements. Text is only ever added as text.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(text, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, text);
}

export function menu(label, options, chosen, change) {
  const select = html(
    "select",
    { "aria-label": label, onchange: () => change(select.selectedIndex) },
    options.map((option) => html("option", {}, option)),
  );
  select.selectedIndex = chosen;
  return html("label", {}, `${label} `, select);
}

// A slider, and a field for any number that the slider cannot reach.
export function slider(label, value, [low, high], step, change) {
  const range = html("input", { type: "range", "aria-label": label, step });
  const field = html("input", {
    type: "number",
    step: "any",
    "aria-label": `${label}, as a number`,
  });
  const show = (now) => {
    range.min = Math.floor(Math.min(low, now) / step) * step;
    range.max = Math.ceil(Math.max(high, now) / step) * step;
    range.value = now;
  };
  range.addEventListener("input", () => {
    field.value = range.value;
    change(range.valueAsNumber);
  });
  field.addEventListener("input", () => {
    if (!Number.isFinite(field.valueAsNumber)) return;
    show(field.valueAsNumber);
    change(field.valueAsNumber);
  });
  show(value);
  field.value = value;
  return html("div", { class: "slider" }, html("span", {}, label), range, field);
}

export function shown(value, digits = 4) {
  const plain = Number.isInteger(value) && Math.abs(value) < 1e9;
  const rounded = plain ? value : Number(value.toPrecision(digits));
  const long = rounded && (Math.abs(rounded) >= 1e9 || Math.abs(rounded) < 1e-4);
  return (long ? rounded.toExponential() : String(rounded)).replaceAll("-", "−");
}

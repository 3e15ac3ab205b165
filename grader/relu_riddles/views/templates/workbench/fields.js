// Controls for a number. They call `change(value, gesture)`. The gesture is the same object for as
// long as one drag or one piece of typing lasts, so that it can be undone as a whole.

const { Fraction, html, shown } = shared;

const LARGEST = 1e30; // float32 ends soon after
const LONGEST_SHOWN = 6; // characters

function whyRefused(text, value, objection) {
  if (!text.trim()) return "This field is empty";
  if (!value) return `“${text}” is not a number such as −2, 0.5 or 1/3`;
  return Math.abs(value) > LARGEST ? `${text} is too large` : objection(value);
}

// A field that takes what `Fraction.read` does, unless `objection` gives a reason against it. While
// its text is refused, the number is what it was before the typing, and `complaint` says so.
function numberField(label, value, change, complaint, objection = () => "") {
  const attributes = { type: "text", class: "number", autocomplete: "off", spellcheck: "false" };
  const field = html("input", { ...attributes, "aria-label": label });
  let gesture;
  // A long number is rounded for reading. All its digits come when the field is entered.
  const write = () => {
    const isInFull = document.activeElement === field || String(value).length <= LONGEST_SHOWN;
    field.value = isInFull
      ? value
      : `≈${shown(Math.abs(value) < 1e-6 ? 0 : value, Math.abs(value) < 1 ? 2 : 3)}`;
  };
  const show = (now) => {
    value = now;
    gesture = { before: now };
    field.removeAttribute("aria-invalid");
    write();
  };
  field.addEventListener("focus", () => {
    write();
    field.select();
  });
  field.addEventListener("blur", () => show(value));
  field.addEventListener("input", () => {
    const typed = Fraction.read(field.value);
    const reason = whyRefused(field.value, typed, objection);
    field.setAttribute("aria-invalid", Boolean(reason));
    complaint.textContent = reason ? `${reason}, so the number is still ${gesture.before}.` : "";
    value = reason ? gesture.before : typed;
    change(value, gesture);
  });
  field.addEventListener("change", () => show(value));
  show(value);
  return { field, show };
}

// A slider, and a field for any number that the slider cannot reach.
function slider(label, value, [low, high], stride, change, objection) {
  const range = html("input", { type: "range", "aria-label": label, step: stride });
  const complaint = html("span", { class: "complaint", role: "alert" });
  const slideTo = (now) => {
    range.min = Math.floor(Math.min(low, now) / stride) * stride;
    range.max = Math.ceil(Math.max(high, now) / stride) * stride;
    range.value = Number(now);
  };
  const typed = (now, gesture) => {
    slideTo(now);
    change(now, gesture);
  };
  const { field, show } = numberField(`${label}, as a number`, value, typed, complaint, objection);
  let gesture = {};
  range.addEventListener("input", () => {
    const now = Fraction.stored(Math.round(range.valueAsNumber / stride) * stride);
    show(now);
    complaint.textContent = "";
    change(now, gesture);
  });
  range.addEventListener("change", () => {
    gesture = {};
  });
  slideTo(value);
  return html("div", { class: "slider" }, html("span", {}, label), range, field, complaint);
}

Object.assign(shared, { numberField, slider });

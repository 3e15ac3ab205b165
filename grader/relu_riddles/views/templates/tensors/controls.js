// The controls of a fixed architecture: for the input, and for its tensors.

const { button, chunks, floatOf, Fraction, html, numberField, slider, strideFor, tint } = shared;

const MOST_SLIDERS = 16;

// A button for a number with few values. A press gives it the next one.
function toggle(explorer, position, { name, values, names }) {
  const choice = () =>
    values.findIndex((x) => !Fraction.of(x).minus(explorer.input[position]).sign);
  const show = () => {
    control.textContent = names[choice()];
    control.classList.toggle("on", explorer.scene.form.isBoard && choice() > 0);
  };
  const press = () => {
    explorer.input[position] = Fraction.of(values[(choice() + 1) % values.length]);
    show();
    explorer.redraw();
  };
  const control = button("", press, { title: name });
  show();
  return control;
}

function inputControls(explorer) {
  const { input, scene } = explorer;
  const { slots, width, lengths, isBoard } = scene.form;
  const controls = input.map((value, position) => {
    const slot = slots[position % slots.length];
    if (slot.values) return toggle(explorer, position, slot);
    const stride = slot.whole ? 1 : strideFor(slot.window, 64);
    return slider(slot.name, value, slot.window, stride, (now) => {
      explorer.input[position] = now;
      explorer.redraw();
    });
  });
  if (!slots.every((slot) => slot.values)) return controls;
  const resize = (by) => () => {
    const more = slots.map(({ values }) => Fraction.of(values[0]));
    explorer.moveTo([...input, ...more].slice(0, input.length + by * width));
    explorer.rebuild();
  };
  const can = (by) => ({ disabled: !lengths.includes(input.length / width + by) });
  const groups = chunks(controls, width).map((group) => html("div", {}, group));
  return [
    html("p", { class: "faint" }, "This is the input. Click on it to change it."),
    lengths.length > 1 &&
      html("p", {}, button("Longer", resize(1), can(1)), button("Shorter", resize(-1), can(-1))),
    html("div", { class: isBoard ? "board" : "sequence" }, groups),
  ];
}

// Where a number stands in its tensor, such as [2, 0].
function indexOf(position, shape) {
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  return `[${shape.map((size, axis) => Math.floor(position / strides[axis]) % size).join(", ")}]`;
}

// A slider for each number, or else a table of fields.
function tensorControls(explorer, [name, shape], withSliders) {
  const numbers = explorer.network[name];
  const change = (position) => (value, gesture) =>
    explorer.edit(() => numbers.splice(position, 1, String(value)), gesture);
  const caption = html("figcaption", {}, html("b", {}, name), ` (${shape.join(", ")})`);
  if (withSliders) {
    const sliders = numbers.map((text, position) => {
      const reach = 2 ** Math.ceil(Math.log2(Math.max(16, 1.5 * Math.abs(floatOf(text)))));
      const label = `${name}${indexOf(position, shape)}`;
      return slider(label, Fraction.of(text), [-reach, reach], reach / 64, change(position));
    });
    return html("div", { class: "long" }, sliders);
  }
  const complaint = html("div", { class: "complaint", role: "alert" });
  const fields = numbers.map((text, position) => {
    const colour = () =>
      field.setAttribute("style", tint(Math.sign(floatOf(numbers[position])), 2));
    const typed = (value, gesture) => {
      change(position)(value, gesture);
      colour();
    };
    const label = `${name}${indexOf(position, shape)}`;
    const { field } = numberField(label, Fraction.of(text), typed, complaint);
    field.title = label;
    colour();
    return field;
  });
  const [height, width] = [1, 1, ...shape].slice(-2);
  const columns = shape.length > 1 ? width : Math.min(width, 6); // a long vector wraps
  const style = `grid-template-columns: repeat(${columns}, minmax(3em, 4.5em))`;
  const grid = (own) => html("div", { class: "grid", style }, own);
  const matrices = chunks(fields, height * width).map(grid);
  return [html("figure", {}, caption, html("div", { class: "wide" }, matrices)), complaint];
}

function weightControls(explorer) {
  const isVector = ([, shape]) => shape.filter((size) => size > 1).length < 2;
  const areFew = Object.values(explorer.network).flat().length <= MOST_SLIDERS;
  const withSliders = areFew && explorer.scene.tensors.every(isVector);
  return explorer.scene.tensors.map((tensor) => tensorControls(explorer, tensor, withSliders));
}

Object.assign(shared, { tensorInputs: inputControls, tensorWeights: weightControls });

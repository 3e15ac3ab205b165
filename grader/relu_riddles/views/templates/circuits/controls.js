// The controls for the input, and for the weights. Each changes the explorer, and has it redraw.

const { button, Fraction, html, menu, MOST_CALLS, slider, strideFor, whyNoCode } = shared;

const MOST_NEURONS = 64;
const MOST_STATE = 16;

function inputStride({ claim, windows }, axis) {
  return claim.isWhole(axis) ? 1 : strideFor(windows[axis], 64);
}

function inputControls(explorer) {
  if (explorer.isCell) return sequenceControls(explorer);
  return explorer.network.inputs.map((name, axis) => {
    const stride = inputStride(explorer, axis);
    const [low, high] = explorer.windows[axis];
    const reach = [Math.ceil(low / stride) * stride, Math.floor(high / stride) * stride];
    return slider(name, explorer.input[axis], reach, stride, (value) => {
      explorer.axis = axis;
      explorer.moveTo(explorer.input.with(axis, value));
      explorer.redraw();
    });
  });
}

// A button for each input of each call. A press gives it its next value.
function sequenceControls(explorer) {
  const { input: sequence, network, claim } = explorer;
  const symbols = claim.moves[0].map((move) => move.symbol);
  const toggle = (call, axis) => {
    const choices = [...new Set(symbols.map((symbol) => String(symbol[axis])))];
    const press = ({ target }) => {
      const next = choices[(choices.indexOf(target.textContent) + 1) % choices.length];
      sequence[call] = sequence[call].with(axis, Fraction.of(next));
      target.textContent = next;
      explorer.redraw();
    };
    const title = `${network.inputs[axis]} in call ${call + 1}`;
    return button(String(sequence[call][axis]), press, { title });
  };
  const resize = (length) => () => {
    if (length < 1 || length > MOST_CALLS) return;
    explorer.moveTo([...sequence, symbols[0]].slice(0, length));
    explorer.rebuild();
  };
  const columns = [
    network.inputs.map((name) => html("span", {}, name)),
    ...sequence.map((symbol, call) => symbol.map((_, axis) => toggle(call, axis))),
  ];
  const chooseCall = (value) => {
    explorer.call = value - 1;
    explorer.redraw();
  };
  const noCall = (value) =>
    value.isWhole && value >= 1 && value <= sequence.length ? "" : "There is no such call";
  return [
    html(
      "div",
      { class: "sequence" },
      columns.map((column) => html("div", {}, column)),
    ),
    slider("call", Fraction.of(explorer.call + 1), [1, sequence.length], 1, chooseCall, noCall),
    html(
      "p",
      {},
      button("Add a call", resize(sequence.length + 1)),
      button("Remove a call", resize(sequence.length - 1)),
    ),
  ];
}

// A slider for `holder[key]`, which reaches at least from -least to least.
function numberControl(explorer, label, holder, key, { least = 4, store = (value) => value } = {}) {
  const reach = 2 ** Math.ceil(Math.log2(Math.max(least, 1.5 * Math.abs(holder[key]))));
  const change = (value, gesture) =>
    explorer.edit(() => Object.assign(holder, { [key]: store(value) }), gesture);
  const stride = reach / (reach > 4 ? 64 : 16);
  return slider(label, holder[key], [-reach, reach], stride, change, whyNoCode);
}

// torch takes a leak and a first state only as floats.
const AS_FLOAT = { store: (value) => Fraction.stored(Number(value)) };

function weightControls(explorer) {
  const { network, chosen, scene } = explorer;
  const { names, firstNeuron, neurons, initial } = network;
  const node = network.nodes[chosen];
  // A button that cannot be used stays in its place, so that a double click meets no other.
  const action = (text, possible, change) => {
    const act = () => Object.assign(explorer, { chosen: change() ?? network.neurons.length });
    return button(text, () => explorer.edit(act), { disabled: !possible });
  };
  const setKind = (index) => explorer.edit(() => Object.assign(node, { kind: scene.kinds[index] }));
  const sources = names.slice(1, firstNeuron + Math.min(chosen, neurons.length));
  const farthest = Math.max(4, ...explorer.windows.flat().map(Math.abs));
  const state = chosen - neurons.length - network.outputs.length;
  return [
    html(
      "p",
      {},
      action("Add a neuron", neurons.length < MOST_NEURONS, () =>
        network.addNeuron(scene.kinds[0]),
      ),
      action("Remove this neuron", Boolean(node.kind), () => network.removeNeuron(chosen)),
      explorer.isCell && [
        action("More state", initial.length < MOST_STATE, () => network.addState()),
        action("Less state", initial.length > 1, () => network.removeState()),
      ],
    ),
    html(
      "p",
      {},
      menu("Change", names.slice(firstNeuron), chosen, (index) => explorer.choose(index)),
      node.kind && menu("Kind", scene.kinds, scene.kinds.indexOf(node.kind), setKind),
    ),
    html(
      "div",
      { class: "weights" },
      numberControl(explorer, "bias", node.sum, 0, { least: farthest }),
      sources.map((name, n) => numberControl(explorer, `from ${name}`, node.sum, n + 1)),
      node.kind === "leaky_relu" &&
        numberControl(explorer, "slope below 0", node, "leak", AS_FLOAT),
      state >= 0 && numberControl(explorer, "starts at", initial, state, AS_FLOAT),
    ),
  ];
}

Object.assign(shared, { inputControls, inputStride, weightControls });

// The controls for the input, and for the weights. Each changes the explorer, and has it redraw.

import { MOST_CALLS, stepFor } from "./claims.js";
import { button, html, menu, slider } from "./elements.js";

const MOST_NEURONS = 64;
const MOST_STATE = 16;

export function inputStep({ claim, windows }, axis) {
  return claim.boxes.every((box) => box[axis].whole) ? 1 : stepFor(windows[axis], 64);
}

export function inputControls(explorer) {
  if (explorer.sequence) return sequenceControls(explorer);
  return explorer.network.inputs.map((name, axis) => {
    const step = inputStep(explorer, axis);
    const [low, high] = explorer.windows[axis];
    const reach = [Math.ceil(low / step) * step, Math.floor(high / step) * step];
    return slider(name, explorer.point[axis], reach, step, (value) => {
      explorer.axis = axis;
      explorer.moveTo(explorer.point.with(axis, value));
      explorer.draw();
    });
  });
}

// A button for each input of each call. A press gives it its next value.
function sequenceControls(explorer) {
  const { sequence, network, claim } = explorer;
  const symbols = claim.moves[0].map((move) => move.symbol);
  const toggle = (call, axis) => {
    const choices = [...new Set(symbols.map((symbol) => symbol[axis]))];
    const press = ({ target }) => {
      const next = choices[(choices.indexOf(sequence[call][axis]) + 1) % choices.length];
      sequence[call] = sequence[call].with(axis, next);
      target.textContent = next;
      explorer.draw();
    };
    return button(sequence[call][axis], press, {
      title: `${network.inputs[axis]} in call ${call + 1}`,
    });
  };
  const resize = (length) => () => {
    if (length < 1 || length > MOST_CALLS) return;
    explorer.moveTo([...sequence, symbols[0]].slice(0, length));
    explorer.rebuild();
  };
  return [
    html(
      "div",
      { class: "sequence" },
      html(
        "div",
        {},
        network.inputs.map((name) => html("span", {}, name)),
      ),
      sequence.map((symbol, call) =>
        html(
          "div",
          {},
          symbol.map((_, axis) => toggle(call, axis)),
        ),
      ),
    ),
    slider("call", explorer.call + 1, [1, sequence.length], 1, (value) => {
      explorer.call = Math.min(Math.max(Math.round(value), 1), sequence.length) - 1;
      explorer.draw();
    }),
    html(
      "p",
      {},
      button("Add a call", resize(sequence.length + 1)),
      button("Remove a call", resize(sequence.length - 1)),
    ),
  ];
}

// A slider for `holder[key]`, which reaches at least from -least to least.
function numberControl(explorer, label, holder, key, least = 4) {
  const reach = 2 ** Math.ceil(Math.log2(Math.max(least, 1.5 * Math.abs(holder[key]))));
  return slider(label, holder[key], [-reach, reach], reach / (reach > 4 ? 64 : 16), (value) => {
    holder[key] = value;
    explorer.draw();
  });
}

export function weightControls(explorer) {
  const { network, chosen, scene } = explorer;
  const { names, firstNeuron, neurons } = network;
  const unit = network.units[chosen];
  const action = (text, change) =>
    button(text, () => {
      explorer.chosen = change() ?? network.neurons.length;
      explorer.rebuild();
    });
  const setKind = (index) => {
    unit.kind = scene.kinds[index];
    explorer.rebuild();
  };
  const sources = names.slice(1, firstNeuron + Math.min(chosen, neurons.length));
  const farthest = Math.max(4, ...explorer.windows.flat().map(Math.abs));
  const state = chosen - neurons.length - network.outputs.length;
  return [
    html(
      "p",
      {},
      menu("Change", names.slice(firstNeuron), chosen, (index) => explorer.choose(index)),
      unit.kind && menu("Kind", scene.kinds, scene.kinds.indexOf(unit.kind), setKind),
    ),
    html(
      "div",
      { class: "weights" },
      numberControl(explorer, "bias", unit.sum, 0, farthest),
      sources.map((name, n) => numberControl(explorer, `from ${name}`, unit.sum, n + 1)),
      unit.kind === "leaky_relu" && numberControl(explorer, "slope below 0", unit, "leak"),
      state >= 0 && numberControl(explorer, "starts at", network.initial, state),
    ),
    html(
      "p",
      {},
      neurons.length < MOST_NEURONS &&
        action("Add a neuron", () => network.addNeuron(scene.kinds[0])),
      unit.kind && action("Remove this neuron", () => network.removeNeuron(chosen)),
      explorer.sequence &&
        network.initial.length < MOST_STATE &&
        action("More state", () => network.addState()),
      network.initial.length > 1 && action("Less state", () => network.removeState()),
      button("Start again", () => explorer.start()),
    ),
  ];
}

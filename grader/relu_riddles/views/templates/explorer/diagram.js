// The network as nodes and weighted lines, from the top down, with the value of each node.

import { shown, svg } from "./elements.js";

const WIDTH = 400;
const NODE = { width: 72, height: 36 };
const ABREAST = 5;
const ROW = 78;

// The middle of each node. A wide layer takes several rows.
function layout(network) {
  const layers = [];
  for (const [index, level] of network.levels.entries()) {
    if (!index) continue;
    layers[level ?? 1] = [...(layers[level ?? 1] ?? []), index];
  }
  layers.push(network.heads.map((_, n) => network.size + n));
  const places = [];
  let y = NODE.height / 2 + 2;
  for (const layer of layers.filter(Boolean)) {
    for (let start = 0; start < layer.length; start += ABREAST) {
      const row = layer.slice(start, start + ABREAST);
      for (const [column, index] of row.entries()) {
        places[index] = { x: ((column + 0.5) * WIDTH) / row.length, y };
      }
      y += start + ABREAST < layer.length ? NODE.height + 8 : ROW;
    }
  }
  return places;
}

// A skip connection bows out, around the nodes between its ends.
function link(from, to, weight, chosen, turn) {
  const rows = Math.round((to.y - from.y) / ROW);
  const side = Math.sign(from.x + to.x - WIDTH) || (turn % 2 ? 1 : -1);
  const middle = (from.x + to.x) / 2;
  const bow =
    rows > 1
      ? side * Math.min(70 + 30 * rows, 2 * (WIDTH / 2 - 22 - Math.abs(middle - WIDTH / 2)))
      : 0;
  const y = (from.y + to.y) / 2;
  const sign = weight < 0 ? "negative" : "positive";
  return {
    line: svg("path", {
      class: `link ${sign}${chosen ? " chosen" : ""}`,
      d: `M${from.x} ${from.y}Q${middle + bow} ${y} ${to.x} ${to.y}`,
    }),
    label:
      chosen &&
      svg("text", { class: `weight ${sign}`, x: middle + bow / 2, y: y + 4 }, shown(weight, 3)),
  };
}

// The weights into the `chosen` unit are labelled. A click on a unit calls `choose`.
export function diagram(network, values, chosen, choose) {
  const { names, firstNeuron, units } = network;
  const places = layout(network);
  const links = units.flatMap(({ sum }, unit) =>
    sum.flatMap((weight, index) =>
      index && weight
        ? link(places[index], places[firstNeuron + unit], weight, unit === chosen, index)
        : [],
    ),
  );
  const nodes = places.map(({ x, y }, index) => {
    const unit = index - firstNeuron;
    const kind = units[unit]?.kind?.replace("_relu", "");
    const classes = [
      "node",
      unit >= 0 && "unit",
      unit === chosen && "chosen",
      kind && values[index] && "firing",
    ];
    return svg(
      "g",
      {
        class: classes.filter(Boolean).join(" "),
        "data-name": names[index],
        onclick: () => unit >= 0 && choose(unit),
      },
      svg("rect", { x: x - NODE.width / 2, y: y - NODE.height / 2, rx: 6, ...NODE }),
      svg("text", { x, y: y - 4, class: "name" }, kind ? `${names[index]} ${kind}` : names[index]),
      svg("text", { x, y: y + 12, class: "value" }, shown(values[index])),
    );
  });
  const viewBox = `0 0 ${WIDTH} ${places.at(-1).y + NODE.height / 2 + 2}`;
  const about = "The network, with the value of each node at this input";
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": about },
    links.map(({ line }) => line),
    nodes,
    links.map(({ label }) => label),
  );
}

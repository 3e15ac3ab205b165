// The network as nodes and lines, from the top down, with the value of each node.

const { shown, svg } = shared;

const WIDTH = 400;
const NODE = { width: 72, height: 36 };
const ABREAST = 5;
const ROW = 72;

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
      y += ROW;
    }
  }
  return places;
}

const signOf = (weight) => (weight.sign < 0 ? "negative" : "positive");

// A line that passes other rows bows out, around the nodes between its ends.
function link(from, to, weight, chosen, turn) {
  const rows = Math.round((to.y - from.y) / ROW);
  const side = Math.sign(from.x + to.x - WIDTH) || (turn % 2 ? 1 : -1);
  const middle = (from.x + to.x) / 2;
  const room = 2 * (WIDTH / 2 - 22 - Math.abs(middle - WIDTH / 2));
  const bow = rows > 1 ? side * Math.min(70 + 30 * rows, room) : 0;
  return svg("path", {
    class: `link ${signOf(weight)}${chosen ? " chosen" : ""}`,
    d: `M${from.x} ${from.y}Q${middle + bow} ${(from.y + to.y) / 2} ${to.x} ${to.y}`,
  });
}

// Each weight into the `chosen` node stands under its source, where no other can. A click on a
// neuron or a head calls `choose`.
function diagram(network, values, chosen, choose) {
  const { names, firstNeuron, nodes } = network;
  const places = layout(network);
  const links = nodes.map(({ sum }, node) =>
    sum.map((weight, index) =>
      index && weight.sign
        ? link(places[index], places[firstNeuron + node], weight, node === chosen, index)
        : false,
    ),
  );
  const weights = nodes[chosen].sum.map((weight, index) => {
    if (!index || !weight.sign) return false;
    const place = { x: places[index].x, y: places[index].y + NODE.height / 2 + 15 };
    return svg(
      "text",
      { class: `weight ${signOf(weight)}`, ...place },
      `×${shown(weight, Math.abs(weight) < 0.1 ? 2 : 3)}`,
    );
  });
  const boxes = places.map(({ x, y }, index) => {
    const node = index - firstNeuron;
    const kind = nodes[node]?.kind?.replace("_relu", "");
    const classes = [
      "node",
      node >= 0 && "editable",
      node === chosen && "chosen",
      kind && values[index].sign && "firing",
    ];
    return svg(
      "g",
      {
        class: classes.filter(Boolean).join(" "),
        "data-name": names[index],
        onclick: () => node >= 0 && choose(node),
      },
      svg("rect", { x: x - NODE.width / 2, y: y - NODE.height / 2, rx: 6, ...NODE }),
      svg("text", { x, y: y - 4, class: "name" }, kind ? `${names[index]} ${kind}` : names[index]),
      svg("text", { x, y: y + 12, class: "value" }, shown(values[index])),
    );
  });
  const viewBox = `0 0 ${WIDTH} ${places.at(-1).y + NODE.height / 2 + 2}`;
  const about = "The network, with the value of each node at this input";
  return svg("svg", { viewBox, role: "img", "aria-label": about }, links, boxes, weights);
}

Object.assign(shared, { diagram });

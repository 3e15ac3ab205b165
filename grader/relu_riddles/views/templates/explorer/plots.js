// Plots of the network against its target. A click or a drag on one moves the input.

import { evenly, expected, expectedAlong, isWrongAt, stepFor } from "./claims.js";
import { html, shown, svg } from "./elements.js";

const BOX = { left: 46, right: 390, top: 8 };
const MAP_CELLS = 72;

function ticks([low, high], count, least = 0) {
  const rough = Math.max((high - low) / count, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  return evenly([low, high], power * [1, 2, 5, 10].find((factor) => factor * power >= rough));
}

function rangeOf(values, padding) {
  const finite = values.filter((value) => Math.abs(value) < 1e100);
  const [low, high] = finite.length ? [Math.min(...finite), Math.max(...finite)] : [0, 1];
  const margin = padding * (high - low || Math.max(1, Math.abs(low)));
  return [low - margin, high + margin];
}

class Plot {
  constructor(title, xs, ys, bottom = 200) {
    Object.assign(this, { title, xs, ys, bottom, marks: [] });
  }

  x(value) {
    return BOX.left + ((BOX.right - BOX.left) * (value - this.xs[0])) / (this.xs[1] - this.xs[0]);
  }

  y(value) {
    const share = (value - this.ys[0]) / (this.ys[1] - this.ys[0]);
    return this.bottom - (this.bottom - BOX.top) * Math.min(Math.max(share || 0, -50), 50);
  }

  // It has a gap wherever a y is undefined.
  line(style, xs, ys) {
    const steps = xs.map((x, n) =>
      ys[n] === undefined
        ? ""
        : `${ys[n - 1] === undefined ? "M" : "L"}${this.x(x)} ${this.y(ys[n])}`,
    );
    this.marks.push(svg("path", { class: `line ${style}`, d: steps.join("") }));
  }

  dots(style, xs, ys, r) {
    const dot = (x, n) =>
      ys[n] !== undefined && svg("circle", { class: style, cx: this.x(x), cy: this.y(ys[n]), r });
    this.marks.push(xs.map(dot));
  }

  cursor(x, y, style = "yours") {
    this.line("cursor", [x, x], this.ys);
    this.dots(`ring ${style}`, [x], [y], 5);
  }

  figure(xName, leastStep = 0) {
    const [width, height] = [BOX.right - BOX.left, this.bottom - BOX.top];
    const area = { x: BOX.left, y: BOX.top, width, height };
    const far = Math.max(...this.xs.map(Math.abs)) > 9999;
    const drawing = svg(
      "svg",
      { viewBox: `0 0 400 ${this.bottom + 32}`, role: "img", "aria-label": this.title },
      svg("svg", { ...area, viewBox: `${BOX.left} ${BOX.top} ${width} ${height}` }, this.marks),
      svg("rect", {
        ...area,
        class: "frame",
        "data-xs": JSON.stringify(this.xs),
        "data-ys": JSON.stringify(this.ys),
      }),
      ticks(this.xs, far ? 3 : 7, leastStep).map((x) =>
        svg("text", { x: this.x(x), y: this.bottom + 14 }, shown(x, 8)),
      ),
      ticks(this.ys, 5).map((y) =>
        svg("text", { class: "end", x: BOX.left - 4, y: this.y(y) + 4 }, shown(y, 3)),
      ),
      svg("text", { x: BOX.left + width / 2, y: this.bottom + 28 }, xName),
    );
    return html("figure", {}, html("figcaption", {}, this.title), drawing);
  }
}

// The place under the pointer, in the units of the plot in `container`. Undefined outside it.
export function pointedAt(container, { clientX, clientY }) {
  for (const frame of container.querySelectorAll(".frame")) {
    const { left, bottom, width, height } = frame.getBoundingClientRect();
    const shares = [(clientX - left) / width, (bottom - clientY) / height];
    if (shares.every((share) => share >= 0 && share <= 1)) {
      const windows = [frame.dataset.xs, frame.dataset.ys].map((text) => JSON.parse(text));
      return windows.map(([low, high], axis) => low + shares[axis] * (high - low));
    }
  }
  return undefined;
}

// What is seen along one input while the others are held, or along a cell's calls.
export function slice({ network, claim, windows, point, sequence, call, axis }) {
  if (sequence) {
    const xs = sequence.map((_, n) => n + 1);
    const targets = expectedAlong(claim, sequence);
    const window = [0.5, xs.length + 0.5];
    const traces = network.unroll(sequence);
    return {
      name: "call",
      window,
      xs,
      traces,
      at: call + 1,
      whole: true,
      target: (n, output) => targets[n][output],
    };
  }
  const window = windows[axis];
  const xs = evenly(
    window,
    Math.min(1, stepFor(window, 400)) * Math.ceil((window[1] - window[0]) / 2000),
  );
  const points = xs.map((x) => point.with(axis, x));
  return {
    name: network.inputs[axis],
    window,
    xs,
    traces: points.map((own) => network.trace(own)),
    at: point[axis],
    whole: claim.boxes.every((box) => box[axis].whole),
    target: (n, output) => expected(claim, points[n], output),
  };
}

export function fitPlot(network, view, values, output, wrong) {
  const index = network.size + output;
  const wanted = view.xs.map((_, n) => view.target(n, output));
  const held = network.inputs.length > 1 && view.name !== "call" ? `, as ${view.name} moves` : "";
  const title = `Your ${network.names[index]} (blue) and the target (orange)${held}`;
  const plot = new Plot(title, view.window, rangeOf([...wanted, values[index]], 0.3));
  if (view.whole) plot.dots("target", view.xs, wanted, 3.5);
  else plot.line("target", view.xs, wanted);
  plot.line(
    "yours",
    view.xs,
    view.traces.map((trace) => trace[index]),
  );
  plot.cursor(view.at, values[index], wrong ? "wrong" : "yours");
  return plot.figure(view.name, Number(view.whole));
}

export function unitPlot(network, view, values, index) {
  const own = view.traces.map((trace) => trace[index]);
  const plot = new Plot(`What ${network.names[index]} gives`, view.window, rangeOf(own, 0.15), 110);
  plot.line("yours", view.xs, own);
  plot.cursor(view.at, values[index]);
  return plot.figure(view.name, Number(view.whole));
}

// For two inputs: where the network is wrong, and in shades of blue how large the target is.
export function planePlot({ network, claim, windows, point }) {
  const plot = new Plot("Red is wrong. Darker blue is a larger target", ...windows, 280);
  const [xs, ys] = windows.map((window, axis) => {
    const whole = claim.boxes.every((box) => box[axis].whole);
    return evenly(window, Math.max(Number(whole), 2 * stepFor(window, MAP_CELLS)));
  });
  const cells = ys.toReversed().flatMap((y) => xs.map((x) => [x, y]));
  const targets = cells.map((cell) => expected(claim, cell, 0));
  const [low, high] = rangeOf(targets, 0.01);
  const image = new ImageData(xs.length, ys.length);
  for (const [n, cell] of cells.entries()) {
    const share = (targets[n] - low) / (high - low) || 0;
    const wrong = isWrongAt(network, claim, cell);
    image.data.set(wrong ? [220, 50, 50, 110 + 90 * share] : [50, 130, 210, 200 * share], 4 * n);
  }
  const canvas = html("canvas", { width: xs.length, height: ys.length });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const [halfX, halfY] = [xs, ys].map((axis) => (axis[1] - axis[0]) / 2 || 0.5);
  const [x, y] = [plot.x(xs[0] - halfX), plot.y(ys.at(-1) + halfY)];
  const size = { width: plot.x(xs.at(-1) + halfX) - x, height: plot.y(ys[0] - halfY) - y };
  plot.marks.push(
    svg("image", { href: canvas.toDataURL(), x, y, ...size, preserveAspectRatio: "none" }),
  );
  plot.dots("ring", [point[0]], [point[1]], 5);
  return plot.figure(`${network.inputs[0]} across, ${network.inputs[1]} upwards`);
}

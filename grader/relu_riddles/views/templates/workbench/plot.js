// A plot with two axes.

const { html, shown, svg } = shared;

const BOX = { left: 46, right: 390, top: 8 };

// A power of two, so that its multiples are exact.
function strideFor([low, high], count) {
  return 2 ** Math.floor(Math.log2((high - low) / count));
}

function evenly([low, high], stride) {
  const first = Math.ceil(low / stride);
  const length = Math.floor(high / stride) - first + 1;
  return Array.from({ length }, (_, n) => (first + n) * stride);
}

// The usual window if it holds x. Otherwise the present one, or else a new one around x.
function windowFor(x, usual, present = usual) {
  const half = Math.max((usual[1] - usual[0]) / 2, Math.abs(x) * 1e-9);
  return [usual, present].find(([low, high]) => low <= x && x <= high) ?? [x - half, x + half];
}

function ticks([low, high], count, least = 0) {
  const rough = Math.max((high - low) / count, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  return evenly([low, high], power * [1, 2, 5, 10].find((factor) => factor * power >= rough));
}

function rangeOf(values, padding) {
  const finite = values.map(Number).filter((value) => Math.abs(value) < 1e100);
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
    const moves = xs.map((x, n) =>
      ys[n] === undefined
        ? ""
        : `${ys[n - 1] === undefined ? "M" : "L"}${this.x(x)} ${this.y(ys[n])}`,
    );
    this.marks.push(svg("path", { class: `line ${style}`, d: moves.join("") }));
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

  figure(xName, leastTick = 0) {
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
      ticks(this.xs, far ? 3 : 7, leastTick).map((x) =>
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
function pointedAt(container, { clientX, clientY }) {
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

Object.assign(shared, { evenly, Plot, pointedAt, rangeOf, strideFor, windowFor });

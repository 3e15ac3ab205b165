// Plots of the network against its target. A click or a drag on one moves the input.

const { evenly, Fraction, html, isWrong, Plot, rangeOf, strideFor, svg } = shared;

const BLUE = [50, 130, 210];
const RED = [220, 50, 50];

// What is seen along one input while the others are held, or along a cell's calls.
function slice({ network, claim, windows, input, isCell, call, axis }) {
  if (isCell) {
    const targets = claim.targetsAlong(input);
    return {
      name: "call",
      window: [0.5, input.length + 0.5],
      xs: input.map((_, n) => n + 1),
      traces: network.unroll(input),
      at: call + 1,
      whole: true,
      target: (n, output) => targets[n][output],
    };
  }
  const window = windows[axis];
  const stride = Math.min(1, strideFor(window, 300)) * Math.ceil((window[1] - window[0]) / 2000);
  const xs = evenly(window, stride);
  const points = xs.map((x) => input.with(axis, Fraction.stored(x)));
  return {
    name: network.inputs[axis],
    window,
    xs,
    traces: points.map((point) => network.trace(point)),
    at: Number(input[axis]),
    whole: claim.isWhole(axis),
    target: (n, output) => claim.targets(points[n], output)[0],
  };
}

function fitPlot(network, view, values, output, wrong) {
  const index = network.size + output;
  const wanted = view.xs.map((_, n) => view.target(n, output));
  const held = network.inputs.length > 1 && view.name !== "call" ? `, as ${view.name} moves` : "";
  const title = `Your ${network.names[index]} (blue) and the target (orange)${held}`;
  const bottom = network.outputs.length > 1 ? 100 : 180;
  const plot = new Plot(title, view.window, rangeOf([...wanted, values[index]], 0.3), bottom);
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

function nodePlot(network, view, values, index) {
  const own = view.traces.map((trace) => trace[index]);
  const plot = new Plot(`What ${network.names[index]} gives`, view.window, rangeOf(own, 0.15), 110);
  plot.line("yours", view.xs, own);
  plot.cursor(view.at, values[index]);
  return plot.figure(view.name, Number(view.whole));
}

// For two inputs: where the network is wrong, and how large the target is.
function planePlot({ network, claim, windows, input }, judge) {
  const title = "Red is wrong. The stronger a colour, the larger the target";
  const plot = new Plot(title, ...windows, 280);
  const least = network.neurons.length > 8 ? 24 : 48; // cells along each side
  const [xs, ys] = windows.map((window, axis) =>
    evenly(window, Math.max(Number(claim.isWhole(axis)), strideFor(window, least))),
  );
  const cells = ys.toReversed().flatMap((y) => xs.map((x) => [x, y].map(Fraction.stored)));
  const results = cells.map((cell) => judge.at(cell));
  const targets = results.map(([first]) => Number(first?.wanted));
  const [low, high] = rangeOf(targets, 0.01);
  const image = new ImageData(xs.length, ys.length);
  for (const [n, target] of targets.entries()) {
    const share = (target - low) / (high - low) || 0;
    image.data.set(
      isWrong(results[n]) ? [...RED, 110 + 90 * share] : [...BLUE, 200 * share],
      4 * n,
    );
  }
  const canvas = html("canvas", { width: xs.length, height: ys.length });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const [halfX, halfY] = [xs, ys].map((axis) => (axis[1] - axis[0]) / 2 || 0.5);
  const [x, y] = [plot.x(xs[0] - halfX), plot.y(ys.at(-1) + halfY)];
  const size = { width: plot.x(xs.at(-1) + halfX) - x, height: plot.y(ys[0] - halfY) - y };
  plot.marks.push(
    svg("image", { href: canvas.toDataURL(), x, y, ...size, preserveAspectRatio: "none" }),
  );
  plot.dots("ring", [input[0]], [input[1]], 5);
  return plot.figure(`${network.inputs[0]} across, ${network.inputs[1]} upwards`);
}

Object.assign(shared, { fitPlot, nodePlot, planePlot, slice });

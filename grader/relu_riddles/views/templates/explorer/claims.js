// What a check asks for, and a search for an input that breaks it. Floats only: it proves nothing.

import { dot } from "./network.js";

const MOST_POINTS = 12000;
export const MOST_CALLS = 200;
const MOST_PAIRS = 3000;

// The target at a point, or undefined where the claim asks nothing.
export function expected(claim, point, output) {
  const values = [1, ...point];
  const target = claim.pieces.find(
    (piece) =>
      piece.output === output &&
      piece.box.every((span, axis) => inSpan(span, point[axis])) &&
      piece.walls.every(({ sum, strict }) =>
        strict ? dot(sum, values) > 0 : dot(sum, values) >= 0,
      ),
  )?.target;
  if (!target) return undefined;
  const plain = dot(target.sum, values);
  if (target.labels) return target.labels.at(plain % target.labels.length);
  return target.factors
    ? plain + dot(target.factors[0], values) * dot(target.factors[1], values)
    : plain;
}

function inSpan({ low, high, whole }, x) {
  return x >= (low ?? x) && x <= (high ?? x) && (!whole || Number.isInteger(x));
}

// A cell's targets in each call.
export function expectedAlong(claim, sequence) {
  let state = 0;
  return sequence.map((symbol) => {
    const move = claim.moves[state].find((own) => String(own.symbol) === String(symbol));
    state = move.state;
    return move.outputs;
  });
}

export function accepts({ absolute, relative, strict, rounding }, got, wanted, point) {
  const allowed = absolute + relative * point.reduce((total, x) => total + Math.abs(x), 0);
  const error = Math.abs(got - wanted);
  // A tie rounds to the even neighbour.
  return (rounding ? wanted % 2 : strict) ? error < allowed : error <= allowed;
}

export function isWrongAt(network, claim, point) {
  const targets = network.outputs.map((_, output) => expected(claim, point, output));
  return !isRight(network, claim, network.trace(point), targets);
}

// An input (for a cell, a sequence) on which the network is wrong, if one is found.
export function findMiss(network, claim, windows) {
  if (claim.moves) return shortFailure(network, claim) ?? longFailure(network, claim);
  claim.samples ??= claim.boxes.flatMap((box) => samples(box, windows));
  const isWrong = (point) => isWrongAt(network, claim, point);
  return claim.samples.find(isWrong) ?? corners(network, windows).find(isWrong);
}

// All the integers of a small box. Otherwise its ends, a grid over the window, and far points.
function samples(box, windows) {
  const count = box.reduce(
    (all, span) => all * (span.whole ? span.high - span.low + 1 : Infinity),
    1,
  );
  const axes = box.map((span, axis) =>
    count <= MOST_POINTS
      ? evenly([span.low, span.high], 1)
      : axisSamples(span, windows[axis], box.length === 1 ? 2000 : 32),
  );
  if (axes.reduce((all, axis) => all * axis.length, 1) <= MOST_POINTS) {
    return axes.reduce((rows, axis) => rows.flatMap((row) => axis.map((x) => [...row, x])), [[]]);
  }
  const pick = seededPicker();
  // Some points are drawn from a few values, and some are sorted, so that ties and orders come up.
  return Array.from({ length: MOST_POINTS / 4 }, (_, n) => {
    const few = [pick(axes[0]), pick(axes[0]), pick(axes[0])];
    const point = axes.map((axis) => pick(n % 2 ? axis : few));
    return n % 4 ? point : point.sort((a, b) => a - b);
  });
}

function seededPicker() {
  let seed = 1;
  return (values) => {
    seed = (seed * 48271) % 2147483647;
    return values[seed % values.length];
  };
}

function axisSamples(span, window, count) {
  const step = Math.max(Number(span.whole), stepFor(window, count));
  const far = [1e1, 1e2, 1e3, 1e4, 1e6, 1e9, 1e14].flatMap((size) => [size, -size]);
  const ends = [span.low, span.high].filter((end) => end !== null);
  const near = ends.flatMap((end) => [end, end + 1, end - 1]);
  const values = new Set([...evenly(window, step), ...near, ...far]);
  return [...values].filter((x) => inSpan(span, x));
}

// A power of two, so that its multiples are exact.
export function stepFor([low, high], count) {
  return 2 ** Math.floor(Math.log2((high - low) / count));
}

export function evenly([low, high], step) {
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, n) => (first + n) * step);
}

// With one input, an error is largest where a neuron switches. That can lie between the samples.
function corners(network, windows) {
  if (windows.length > 1) return [];
  let xs = [-1e9, ...windows[0], 1e9].sort((a, b) => a - b);
  for (const { sum } of network.neurons) {
    const zs = xs.map((x) => dot(sum, network.trace([x])));
    xs = xs.slice(0, 500).flatMap((x, n) => {
      const crossing = x + ((xs[n + 1] - x) * zs[n]) / (zs[n] - zs[n + 1]);
      return zs[n] * zs[n + 1] < 0 ? [x, crossing] : [x];
    });
  }
  return xs.flatMap((x) => [[x], [Math.floor(x)], [Math.ceil(x)]]);
}

// A state that drifts goes wrong only after many calls.
function longFailure(network, claim) {
  const pick = seededPicker();
  for (let turn = 0; turn < 20; turn++) {
    const sequence = Array.from({ length: MOST_CALLS }, () => pick(claim.moves[0]).symbol);
    const targets = expectedAlong(claim, sequence);
    const last = network
      .unroll(sequence)
      .findIndex((values, call) => !isRight(network, claim, values, targets[call]));
    if (last >= 0) return sequence.slice(0, last + 1);
  }
  return undefined;
}

function isRight(network, { tolerance }, values, targets) {
  const point = values.slice(1, 1 + network.inputs.length);
  return targets.every(
    (wanted, n) =>
      wanted === undefined || accepts(tolerance, values[network.size + n], wanted, point),
  );
}

function shortFailure(network, claim) {
  const queue = [{ sequence: [], state: network.initial, target: 0 }];
  const seen = new Set();
  for (const { sequence, state, target } of queue) {
    for (const move of claim.moves[target]) {
      const values = network.trace([...move.symbol, ...state]);
      const next = {
        sequence: [...sequence, move.symbol],
        state: network.stateAfter(values),
        target: move.state,
      };
      if (!isRight(network, claim, values, move.outputs)) return next.sequence;
      const key = `${next.target} ${next.state}`;
      if (!seen.has(key) && seen.size < MOST_PAIRS && next.sequence.length < MOST_CALLS)
        queue.push(next);
      seen.add(key);
    }
  }
  return undefined;
}

// What `riddles check` will probably say of one check: a fault, with its input if it has one.
export function forecast(network, check, windows) {
  if (network.sigmoidIsMisplaced) {
    return { fault: "a sigmoid must be the last neuron, and the output may read nothing else" };
  }
  for (const { claim, setting, neurons, depth } of check.instances) {
    const prefix = setting && `with ${setting}, `;
    if (!claim) return { fault: `${prefix}the network needs another number of inputs` };
    const miss = findMiss(network, claim, windows);
    if (miss) return { fault: `${prefix}it is wrong`, miss, claim };
    if (network.neurons.length > (neurons ?? Infinity)) {
      return { fault: `${prefix}the budget is ${neurons}, and you use ${network.neurons.length}` };
    }
    if (network.depth > (depth ?? Infinity))
      return { fault: `${prefix}the depth may be at most ${depth}` };
    if (!check.skips && network.hasSkips) return { fault: "skip connections are not allowed" };
  }
  return {};
}

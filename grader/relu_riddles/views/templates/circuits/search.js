// Look for an input on which a network is wrong. To find none proves nothing. The searches are
// generators that yield often, so that the page stays alive.

const { dot, Fraction, isWrong, ONE, ZERO } = shared;

const MOST_CALLS = 200;
const MOST_PAIRS = 600;
const MOST_STRETCHES = 400; // of one line
const MOST_EDGES = 8;
const [HALF, THIRD, FAR] = ["1/2", "1/3", 1e15].map(Fraction.of);

// Gives `{input, verdict}` for an input that is wrong, or else for one that is too close to call.
function* search(judge) {
  const { network, claim } = judge;
  let doubt;
  for (const input of claim.moves ? sequences(network, claim) : points(network, claim)) {
    yield;
    if (!input) continue;
    const calls = claim.moves ? judge.along(input) : [judge.at(input)];
    const last = calls.findIndex(isWrong);
    if (last >= 0) {
      const isMiss = (point) => isWrong(judge.at(point));
      const shorter = claim.moves ? input.slice(0, last + 1) : roundings(input).find(isMiss);
      return { input: shorter, verdict: "wrong" };
    }
    const unsure = calls.at(-1).find((result) => result && result.verdict !== "right");
    if (unsure) doubt ??= { input, verdict: unsure.verdict };
  }
  return doubt;
}

// The grader's own points, and then those that this network's weights make worth a try.
function* points(network, claim) {
  yield* claim.points;
  const whole = claim.pieces.some((piece) => piece.whole.includes(true));
  const walls = claim.pieces.flatMap((piece) => piece.walls.map(({ sum }) => sum));
  const distinct = [...new Map(walls.map((sum) => [String(sum), sum])).values()];
  for (const line of lines(network.inputs.length, distinct)) {
    for (const point of bends(network, distinct, line)) {
      yield point;
      if (whole) yield* [point.map((x) => x.floor), point.map((x) => x.ceiling)];
    }
  }
}

// Each is a point and a direction: a slanted line, and in the plane also the edges of the target.
function lines(inputs, walls) {
  const each = (value) => Array.from({ length: inputs }, (_, axis) => Fraction.of(value(axis)));
  const slanted = [each((axis) => axis), each((axis) => (axis + 1) * (-1) ** axis)];
  const edges = (inputs === 2 ? walls.slice(0, MOST_EDGES) : []).map(([constant, a, b]) => {
    const share = constant.negated.over(dot([a, b], [a, b]));
    return [[a, b].map((x) => x.times(share)), [b, a.negated]];
  });
  return [slanted, ...edges];
}

// Cut a line wherever it crosses a wall, or a neuron switches. Gives the cuts, and a point between.
function* bends(network, walls, [origin, direction]) {
  const at = (t) => origin.map((x, axis) => x.plus(t.times(direction[axis])));
  const sums = [...walls, ...network.neurons.map(({ sum }) => sum)];
  const stretches = [[FAR.negated, FAR]];
  for (let done = 0; done < Math.min(stretches.length, MOST_STRETCHES); done++) {
    const [low, high] = stretches[done];
    const inner = [THIRD, HALF].map((share) => low.plus(high.minus(low).times(share)));
    const traces = inner.map((t) => network.trace(at(t)));
    let cut;
    // The first sum that changes its sign here is straight, as nothing that it reads has switched.
    for (const sum of sums) {
      const [first, second] = traces.map((values) => dot(sum, values));
      const fall = first.minus(second);
      const zero = fall.sign && inner[0].plus(inner[1].minus(inner[0]).times(first).over(fall));
      if (zero && zero.minus(low).sign > 0 && high.minus(zero).sign > 0) {
        cut = zero.reduced;
        stretches.push([low, cut], [cut, high]);
        break;
      }
    }
    yield at(cut ?? inner[1]);
  }
}

// Points with ever more decimals, and at last the point itself.
function roundings(point) {
  const scales = Array.from({ length: 16 }, (_, places) => new Fraction(10n ** BigInt(places)));
  const rounded = (scale, shift) => point.map((x) => x.times(scale).plus(shift).floor.over(scale));
  return [...scales.flatMap((scale) => [HALF, ZERO, ONE].map((by) => rounded(scale, by))), point];
}

// The shortest sequences that seem to fail, with nothing for one that does not. Then the grader's
// long ones, as a state that drifts goes wrong only after many calls.
function* sequences(network, claim) {
  const queue = [{ sequence: [], state: network.initial, target: 0 }];
  const seen = new Set();
  for (const { sequence, state, target } of queue) {
    for (const { symbol, outputs, state: following } of claim.moves[target]) {
      const values = network.trace([...symbol, ...state]);
      const next = {
        sequence: [...sequence, symbol],
        state: network.stateAfter(values),
        target: Number(following),
      };
      const misses = (wanted, n) => claim.side(network.outputsIn(values), n, wanted, symbol);
      yield outputs.some(misses) && next.sequence;
      const key = `${next.target} ${next.state.map(Number)}`;
      if (!seen.has(key) && seen.size < MOST_PAIRS && next.sequence.length < MOST_CALLS) {
        queue.push(next);
      }
      seen.add(key);
    }
  }
  yield* claim.points;
}

Object.assign(shared, { MOST_CALLS, search });

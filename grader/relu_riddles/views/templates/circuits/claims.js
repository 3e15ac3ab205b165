// What a check asks for, and whether a network meets it at one input. All of this is exact.

const { dot, Fraction, ONE, shown, ZERO } = shared;

// Every number and every text in `data`, as a Fraction.
function exact(data) {
  if (data === null || typeof data === "boolean") return data;
  if (Array.isArray(data)) return data.map(exact);
  if (typeof data !== "object") return Fraction.of(data);
  return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, exact(value)]));
}

function targetAt({ sum, labels, factors }, values) {
  const plain = dot(sum, values);
  if (labels) return labels.at(Number(plain.floor.top % BigInt(labels.length)));
  return factors ? plain.plus(dot(factors[0], values).times(dot(factors[1], values))) : plain;
}

class Claim {
  constructor(data) {
    Object.assign(this, exact(data));
  }

  isWhole(axis) {
    return this.pieces.every(({ whole }) => whole[axis]);
  }

  // The targets of one output at a point. There are none where the claim asks nothing.
  targets(point, output) {
    const values = [ONE, ...point];
    const holds = ({ whole, walls }) =>
      point.every((x, axis) => !whole[axis] || x.isWhole) &&
      walls.every(({ sum, strict }) => dot(sum, values).sign >= Number(strict));
    return this.pieces
      .filter((piece) => Number(piece.output) === output && holds(piece))
      .map(({ target }) => targetAt(target, values));
  }

  // A cell's targets in each call.
  targetsAlong(sequence) {
    let state = 0;
    return sequence.map((symbol) => {
      const same = (move) => move.symbol.every((x, axis) => x.top === symbol[axis].top);
      const move = this.moves[state].find(same);
      state = Number(move.state);
      return move.outputs;
    });
  }

  // What it asks of an output with this target, in words.
  demand(wanted) {
    const { bySign, wins } = this.tolerance;
    if (wins) return wanted.sign > 0 ? "the largest output" : "not the largest output";
    return bySign ? `${wanted.sign > 0 ? "above" : "below"} 0` : shown(wanted, 7);
  }

  // 0 if one of the `outputs` meets its target, and else the side on which it misses.
  side(outputs, output, wanted, point) {
    const { absolute, relative, strict, rounding, bySign, wins } = this.tolerance;
    const got = outputs[output];
    if (bySign) {
      const rivals = wins ? outputs.toSpliced(output, 1) : [ZERO];
      const lead = Math.min(...rivals.map((rival) => got.minus(rival).sign));
      return wanted.sign > 0 ? -Number(lead <= 0) : Number(lead >= 0);
    }
    const reach = point.reduce((total, x) => total.plus(x.size), ZERO);
    const error = got.minus(wanted);
    const room = absolute.plus(relative.times(reach)).minus(error.size);
    const tieFails = rounding ? wanted.top % 2n !== 0n : strict; // it rounds to the even neighbour
    return room.sign >= Number(tieFails) ? 0 : error.sign;
  }
}

// Gives `{wanted, verdict}` for each output, or nothing where the claim asks nothing. The verdict
// is "right" or "wrong" only if it is the same however the grader reads the network.
class Judge {
  constructor(network, claim) {
    Object.assign(this, { network, claim, readings: network.readings });
  }

  at(point) {
    const traces = this.readings.map((reading) => reading.trace(point));
    return this.network.outputs.map((_, output) => {
      const targets = this.claim.targets(point, output);
      const results = targets.map((wanted) => this.#result(traces, output, wanted, point));
      return results.find(({ verdict }) => verdict !== "right") ?? results[0];
    });
  }

  // The same for each call of a cell.
  along(sequence) {
    const unrolled = this.readings.map((reading) => reading.unroll(sequence));
    return this.claim.targetsAlong(sequence).map((targets, call) => {
      const traces = unrolled.map((calls) => calls[call]);
      return targets.map((wanted, output) => this.#result(traces, output, wanted, sequence[call]));
    });
  }

  #result(traces, output, wanted, point) {
    const [side, ...others] = traces.map((values) =>
      this.claim.side(this.network.outputsIn(values), output, wanted, point),
    );
    if (others.some((other) => other !== side)) return { wanted, verdict: "too close to call" };
    return { wanted, verdict: side ? "wrong" : "right" };
  }
}

function isWrong(results) {
  return results.some((result) => result?.verdict === "wrong");
}

Object.assign(shared, { Claim, exact, isWrong, Judge });

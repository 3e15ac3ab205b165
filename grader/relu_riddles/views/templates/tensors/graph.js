// Run a fixed architecture in floats. Each number is a ball: the true value, which the grader
// judges, lies within `radius` of `value`. The graph is that of model/graph.py.

const EPSILON = 2 ** -48; // many roundings' worth
const TINY = 1e-300;
const FLOAT32 = 2 ** -24;

const ball = (value, radius = 0) => ({ value, radius });
const isZero = ({ value, radius }) => value === 0 && radius === 0;
// Sums of products of such numbers are exact in floats, so that their ties can be decided.
const isShort = (x) => Number.isInteger(x * 1024) && Math.abs(x) < 1024;
const rounded = (x, error = EPSILON) => ball(x, isShort(x) ? 0 : error * Math.abs(x));

function monotone(f, { value, radius }) {
  const y = f(value);
  const reach = Math.max(Math.abs(f(value - radius) - y), Math.abs(f(value + radius) - y));
  return ball(y, reach + EPSILON * Math.abs(y) + TINY);
}

const OPERATIONS = {
  dot(reads) {
    let [value, radius, size, isExact] = [0, 0, 0, true];
    for (let n = 0; n < reads.length; n += 2) {
      const [a, b] = [reads[n], reads[n + 1]];
      if (isZero(a) || isZero(b)) continue;
      value += a.value * b.value;
      size += Math.abs(a.value * b.value) + TINY;
      radius += Math.abs(a.value) * b.radius + (Math.abs(b.value) + b.radius) * a.radius;
      isExact &&= isShort(a.value) && isShort(b.value);
    }
    return ball(value, isExact ? radius : radius + EPSILON * reads.length * (size + radius) + TINY);
  },
  max(reads) {
    const value = Math.max(...reads.map((x) => x.value));
    const rivals = reads.filter((x) => !(x.value + x.radius < value));
    return ball(value, Math.max(...rivals.map((x) => x.radius)));
  },
  step([{ value, radius }]) {
    return ball(Number(value > 0), radius === 0 || Math.abs(value) > radius ? 0 : 1);
  },
  pick([index, ...options]) {
    const { value, radius } = options[index.value] ?? ball(NaN);
    return ball(value, index.radius ? Infinity : radius);
  },
  softmax(reads) {
    const isKept = (n) => reads[2 * n + 1].value > 0;
    const scores = reads.filter((_, n) => n % 2 === 0);
    const kept = scores.filter((_, n) => isKept(n));
    const top = Math.max(...kept.map(({ value }) => value));
    const powers = scores.map(({ value }, n) => (isKept(n) ? Math.exp(value - top) : 0));
    const total = powers.reduce((sum, power) => sum + power);
    const doubt = Math.max(...kept.map((x) => x.radius + EPSILON * (top - x.value)));
    const isMaskSure = reads.every(({ radius }, n) => n % 2 === 0 || radius === 0);
    const error = isMaskSure ? Math.expm1(2 * doubt) + EPSILON * reads.length : Infinity;
    return powers.map((power, n) => {
      const isSure = isMaskSure && (!isKept(n) || kept.length === 1);
      return ball(power / total, isSure ? 0 : Math.min(1, (power / total + TINY) * error + TINY));
    });
  },
  entry: ([shares], position) => shares[position],
  sigmoid: ([x]) => monotone((z) => 1 / (1 + Math.exp(-z)), x),
  sqrt: ([x]) => monotone((z) => Math.sqrt(Math.max(z, 0)), x),
  reciprocal: ([x]) =>
    Math.abs(x.value) > x.radius ? monotone((z) => 1 / z, x) : ball(1 / x.value, Infinity),
};

// The float that Python makes of a text such as "0.1" or "1/3".
function floatOf(text) {
  const [top, bottom = 1] = String(text).split("/");
  return Number(top) / Number(bottom);
}

class Graph {
  // `weights` are the texts of all numbers, in order.
  constructor({ nodes, passes, initial }, weights) {
    // With steps, the grader may also read a weight as the fraction that it stands for.
    const error = nodes.some(([operation]) => operation === "step") ? FLOAT32 : 0;
    this.weights = weights.map((text) => rounded(Math.fround(floatOf(text)), error));
    Object.assign(this, { nodes, passes, initial });
  }

  // For each call of a cell, or just once, a function from a node to its ball.
  run(input) {
    const numbers = input.map((x) => rounded(Number(x)));
    const pass = this.passFor(input);
    let state = this.initial.map((x) => rounded(x));
    const calls = [];
    for (let start = 0; start < numbers.length; start += pass.size) {
      calls.push(this.#evaluator([...numbers.slice(start, start + pass.size), ...state]));
      state = pass.state.map(calls.at(-1));
    }
    return calls;
  }

  passFor(input) {
    return this.passes.find(({ size }) => size === input.length || this.initial.length);
  }

  #evaluator(inputs) {
    const known = new Array(this.nodes.length);
    const compute = ([operation, reads, detail]) => {
      if (operation === "input") return inputs[detail];
      if (operation === "weight") return this.weights[detail];
      if (operation === "number") return rounded(floatOf(detail));
      return OPERATIONS[operation](reads.map(ballOf), detail);
    };
    const ballOf = (node) => (known[node] ??= compute(this.nodes[node]));
    return ballOf;
  }
}

Object.assign(shared, { floatOf, Graph });

// A network in exact numbers, and what can be done to it.
//
// Its variables are the constant 1, the inputs, a cell's state, and then the neurons. Each neuron
// and each head has a `sum`: a weight for every variable. The heads are the outputs, and then a
// cell's new state.

const { Fraction, ONE, ZERO } = shared;

const ACTIVATIONS = {
  relu: (z) => (z.sign > 0 ? z : ZERO),
  abs: (z) => z.size,
  leaky_relu: (z, leak) => (z.sign > 0 ? z : leak.times(z)),
  "step >": (z) => (z.sign > 0 ? ONE : ZERO),
  "step ≥": (z) => (z.sign >= 0 ? ONE : ZERO),
  sigmoid,
};
const LARGEST_BOTTOM = 1000; // of a fraction that the grader reads a stored number as

// It is irrational. The true value lies between those for a `lean` of -1 and of 1.
function sigmoid(z, _, lean) {
  const small = 1 / (1 + Math.exp(Math.abs(z)));
  const leaning = small < 1e-40 ? 1e-40 * (lean > 0) : small * (1 + 1e-12 * lean * z.size.sign);
  return z.sign > 0 ? ONE.minus(Fraction.stored(leaning)) : Fraction.stored(leaning);
}

// The simple fraction that a float stands for, if there is one.
function asTyped(number) {
  const float = Number(number);
  if (number.isWhole || Fraction.stored(float).minus(number).sign) return number;
  for (let bottom = 1; bottom <= LARGEST_BOTTOM; bottom++) {
    const top = Math.round(float * bottom);
    if ([top / bottom, Math.fround(top / bottom)].includes(float)) {
      return new Fraction(BigInt(top), BigInt(bottom));
    }
  }
  return number;
}

function dot(sum, values) {
  let total = ZERO;
  for (let index = 0; index < values.length; index++) {
    if (sum[index]?.top && values[index].top) total = total.plus(sum[index].times(values[index]));
  }
  return total;
}

class Network {
  #lean = 0;

  // Each number goes through `read`.
  constructor({ inputs, outputs, initial, neurons, heads }, read = Fraction.of) {
    const each = (numbers) => numbers.map((number) => read(number));
    Object.assign(this, {
      inputs,
      outputs,
      initial: each(initial),
      neurons: neurons.map(({ kind, leak, sum }) => ({ kind, leak: read(leak), sum: each(sum) })),
      heads: heads.map(({ sum }) => ({ sum: each(sum) })),
    });
  }

  // What the grader may take this network for. It knows a sigmoid more closely than we do, and
  // gives a network with steps a second chance, with floats read as the fractions they stand for.
  get readings() {
    const kinds = this.neurons.map(({ kind }) => kind);
    const typed = kinds.some((kind) => kind.startsWith("step")) && new Network(this, asTyped);
    const networks =
      typed && JSON.stringify(typed) !== JSON.stringify(this) ? [this, typed] : [this];
    if (!kinds.includes("sigmoid")) return networks;
    return networks.flatMap((network) => [network.#leaning(-1), network.#leaning(1)]);
  }

  #leaning(lean) {
    const copy = new Network(this, (number) => number);
    copy.#lean = lean;
    return copy;
  }

  get firstNeuron() {
    return 1 + this.inputs.length + this.initial.length;
  }

  get size() {
    return this.firstNeuron + this.neurons.length;
  }

  // Neurons and heads, in the order of `names`.
  get nodes() {
    return [...this.neurons, ...this.heads];
  }

  // The same names as in the grader's messages: the variables, and then the heads.
  get names() {
    const state = this.initial.map((_, n) => (this.initial.length > 1 ? `state[${n}]` : "state"));
    const neurons = this.neurons.map((_, n) => `h${n + 1}`);
    const heads = [...this.outputs, ...state.map((name) => `new ${name}`)];
    return ["bias", ...this.inputs, ...state, ...neurons, ...heads];
  }

  // The value of each variable and head. `point` holds the inputs, and a cell's state.
  trace(point) {
    const values = [ONE, ...point];
    for (const { kind, leak, sum } of this.neurons) {
      values.push(ACTIVATIONS[kind](dot(sum, values), leak, this.#lean));
    }
    return values.concat(this.heads.map(({ sum }) => dot(sum, values)));
  }

  outputsIn(values) {
    return values.slice(this.size, this.size + this.outputs.length);
  }

  stateAfter(values) {
    return values.slice(this.size + this.outputs.length);
  }

  // A cell's trace in each call.
  unroll(sequence) {
    let state = this.initial;
    return sequence.map((symbol) => {
      const values = this.trace([...symbol, ...state]);
      state = this.stateAfter(values);
      return values;
    });
  }

  // Each variable's layer. A neuron that depends on no input has none.
  get levels() {
    const levels = [undefined, ...Array(this.firstNeuron - 1).fill(0)];
    for (const { sum } of this.neurons) {
      const read = levels.filter((level, index) => level !== undefined && sum[index].sign);
      levels.push(read.length ? 1 + Math.max(...read) : undefined);
    }
    return levels;
  }

  get depth() {
    return Math.max(...this.levels.map((level) => level ?? 0));
  }

  get hasSkips() {
    const { levels, heads } = this;
    const read = levels.filter((level, i) => level >= 0 && heads.some(({ sum }) => sum[i].sign));
    const own = levels.slice(this.firstNeuron);
    const after = 1 + Math.max(0, ...read);
    return this.nodes.some(({ sum }, n) =>
      levels.some((level, i) => sum[i].sign && level < (n < own.length ? own[n] : after) - 1),
    );
  }

  get sigmoidIsMisplaced() {
    const position = this.neurons.findIndex(({ kind }) => kind === "sigmoid");
    if (position < 0) return false;
    const others = this.heads[0].sum.slice(1, -1);
    return position < this.neurons.length - 1 || others.some(({ sign }) => sign);
  }

  // Wire a new neuron in, so that it shows at once. A sigmoid stays last. Returns its position.
  addNeuron(kind) {
    const last = this.neurons.at(-1);
    const reader = last?.kind === "sigmoid" ? last : this.heads[0];
    const position = this.neurons.length - Number(reader === last);
    this.#insertVariable(this.firstNeuron + position);
    const sum = Array.from({ length: this.size + 1 }, (_, index) => (index === 1 ? ONE : ZERO));
    this.neurons.splice(position, 0, { kind, leak: Fraction.of(0.5), sum });
    reader.sum[this.firstNeuron + position] = ONE;
    return position;
  }

  removeNeuron(position) {
    this.#removeVariable(this.firstNeuron + position);
    this.neurons.splice(position, 1);
  }

  addState() {
    this.#insertVariable(this.firstNeuron);
    this.initial.push(ZERO);
    this.heads.push({ sum: Array(this.size).fill(ZERO) });
  }

  removeState() {
    this.#removeVariable(this.firstNeuron - 1);
    this.initial.pop();
    this.heads.pop();
  }

  #insertVariable(index) {
    for (const { sum } of this.nodes) sum.splice(index, 0, ZERO);
  }

  #removeVariable(index) {
    for (const { sum } of this.nodes) sum.splice(index, 1);
  }
}

Object.assign(shared, { dot, Network });

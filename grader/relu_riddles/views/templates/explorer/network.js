// A network, and what can be done to it.
//
// Its variables are the constant 1, the inputs, a cell's state, and then the neurons. Each neuron
// and each head has a `sum`: a weight for every variable. The heads are the outputs, and then a
// cell's new state.

export const ACTIVATIONS = {
  relu: (z) => Math.max(z, 0),
  abs: (z) => Math.abs(z),
  leaky_relu: (z, leak) => (z > 0 ? z : leak * z),
  "step >": (z) => Number(z > 0),
  "step ≥": (z) => Number(z >= 0),
  sigmoid: (z) => 1 / (1 + Math.exp(-z)),
};

export function dot(sum, values) {
  let total = 0;
  for (let index = 0; index < values.length; index++) {
    if (sum[index]) total += sum[index] * values[index];
  }
  return total;
}

export class Network {
  constructor({ inputs, outputs, initial, neurons, heads }) {
    Object.assign(this, structuredClone({ inputs, outputs, initial, neurons, heads }));
  }

  get firstNeuron() {
    return 1 + this.inputs.length + this.initial.length;
  }

  get size() {
    return this.firstNeuron + this.neurons.length;
  }

  // Neurons and heads, in the order of `names`.
  get units() {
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
    const values = [1, ...point];
    for (const { kind, leak, sum } of this.neurons) {
      values.push(ACTIVATIONS[kind](dot(sum, values), leak));
    }
    return values.concat(this.heads.map(({ sum }) => dot(sum, values)));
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
      const read = levels.filter((level, index) => level !== undefined && sum[index]);
      levels.push(read.length ? 1 + Math.max(...read) : undefined);
    }
    return levels;
  }

  get depth() {
    return Math.max(...this.levels.map((level) => level ?? 0));
  }

  get hasSkips() {
    const levels = this.levels;
    const read = levels.filter((level, i) => level >= 0 && this.heads.some(({ sum }) => sum[i]));
    const own = levels.slice(this.firstNeuron);
    const after = 1 + Math.max(0, ...read);
    return this.units.some(({ sum }, n) =>
      levels.some((level, i) => sum[i] && level < (n < own.length ? own[n] : after) - 1),
    );
  }

  get sigmoidIsMisplaced() {
    const position = this.neurons.findIndex(({ kind }) => kind === "sigmoid");
    if (position < 0) return false;
    return position < this.neurons.length - 1 || this.heads[0].sum.slice(1, -1).some(Boolean);
  }

  // Wire a new neuron in, so that it shows at once. A sigmoid stays last. Returns its position.
  addNeuron(kind) {
    const last = this.neurons.at(-1);
    const reader = last?.kind === "sigmoid" ? last : this.heads[0];
    const position = this.neurons.length - Number(reader === last);
    this.#insertVariable(this.firstNeuron + position);
    const sum = Array.from({ length: this.size + 1 }, (_, index) => Number(index === 1));
    this.neurons.splice(position, 0, { kind, leak: 0.5, sum });
    reader.sum[this.firstNeuron + position] = 1;
    return position;
  }

  removeNeuron(position) {
    this.#removeVariable(this.firstNeuron + position);
    this.neurons.splice(position, 1);
  }

  addState() {
    this.#insertVariable(this.firstNeuron);
    this.initial.push(0);
    this.heads.push({ sum: Array(this.size).fill(0) });
  }

  removeState() {
    this.#removeVariable(this.firstNeuron - 1);
    this.initial.pop();
    this.heads.pop();
  }

  #insertVariable(index) {
    for (const { sum } of this.units) sum.splice(index, 0, 0);
  }

  #removeVariable(index) {
    for (const { sum } of this.units) sum.splice(index, 1);
  }
}

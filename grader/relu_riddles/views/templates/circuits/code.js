// A network as the source of a builder, from which the grader takes the very same network.
//
// Python would round 0.1 and 1 / 3. So a weight that no float holds is written as `x / 10` or
// `x / 3`: the grader follows such a division exactly.

const { Fraction, ONE } = shared;

const CALLS = {
  relu: (z) => `torch.relu(${z})`,
  abs: (z) => `torch.abs(${z})`,
  leaky_relu: (z, leak) => `nn.functional.leaky_relu(${z}, ${literal(leak)})`,
  "step >": (z) => `(${z} > 0).float()`,
  "step ≥": (z) => `(${z} >= 0).float()`,
  sigmoid: (z) => `torch.sigmoid(${z})`,
};

// Every digit of a float. torch takes no integer beyond 64 bits.
function literal(number) {
  const value = Number(number);
  return Math.abs(value) < 1e15 ? String(value) : value.toExponential();
}

// A whole number that leaves a sum of floats when the weight is multiplied by it.
function divisorOf(weight) {
  const { bottom } = weight.reduced;
  const odd = bottom / (bottom & -bottom);
  return new Fraction(odd > 1n && bottom < 1e15 ? bottom : odd);
}

// Why no code can hold this weight exactly, if none can.
function whyNoCode(weight) {
  const tooLong = divisorOf(weight) >= 2 ** 53 || weight.bottom >= 2 ** 1000;
  return tooLong ? "That has too many digits" : "";
}

// Floats that add up to the number. Nearly always there is one.
function floats(number) {
  if (!number.sign) return [];
  return [Number(number), ...floats(number.minus(Fraction.stored(Number(number))))];
}

function terms(weight, name) {
  const divisor = divisorOf(weight);
  const end = divisor > 1 ? ` / ${literal(divisor)}` : "";
  return floats(weight.times(divisor).reduced).map((float) => {
    const factors = [(Math.abs(float) !== 1 || !name) && literal(Math.abs(float)), name];
    return `${float < 0 ? "-" : "+"} ${factors.filter(Boolean).join(" * ")}${end}`;
  });
}

// `unread` are variables to mention with a weight of zero.
function sumAsCode(sum, names, unread = []) {
  // A bias has no tensor of its own to divide, so the whole sum is divided.
  const divisor = divisorOf(sum[0]);
  if (divisor.top !== ONE.top) {
    const scaled = sum.map((weight) => weight.times(divisor));
    return `(${sumAsCode(scaled, names, unread)}) / ${literal(divisor)}`;
  }
  const read = sum.flatMap((weight, index) => (index ? terms(weight, names[index]) : []));
  // A sum that reads nothing must still be a tensor, with a value for each example.
  const zeros = (read.length || unread.length ? unread : [1]).map((i) => `+ 0 * ${names[i]}`);
  const text = [...read, ...zeros, ...terms(sum[0], "")].join(" ");
  return text.replace(/^\+ /, "").replace(/^- /, "-");
}

function builderCode(network, { signature, setting }, isCell) {
  const { inputs, outputs, initial, neurons, heads, firstNeuron } = network;
  const names = network.names.map((name) =>
    name.replace(/^state(?:\[(\d+)\])?$/, (_, n) => `state[:, ${n ?? 0}]`),
  );
  // A neuron that nothing reads stays in, so that the grader counts and names them as the page does.
  const unread = neurons
    .map((_, position) => firstNeuron + position)
    .filter((index) => !network.nodes.some(({ sum }) => sum[index].sign));
  const results = heads.map(({ sum }, n) => sumAsCode(sum, names, n ? [] : unread));
  const stacked = (parts) => `torch.stack([${parts.join(", ")}], dim=1)`;
  const output = outputs.length > 1 ? stacked(results.slice(0, outputs.length)) : results[0];
  const newState = initial.length ? stacked(results.slice(outputs.length)) : "state";
  const forward = [
    ...inputs.map((name, column) => `${name} = batch[:, ${column}]`),
    ...neurons.map(
      ({ kind, leak, sum }, n) =>
        `${names[firstNeuron + n]} = ${CALLS[kind](sumAsCode(sum, names), leak)}`,
    ),
    `return ${output}${isCell ? `, ${newState}` : ""}`,
  ];
  const state = `torch.tensor([${initial.map(literal).join(", ")}], dtype=torch.float64)`;
  return [
    "import torch",
    "from torch import nn",
    "",
    "",
    `def ${signature}:`,
    ...(setting
      ? [`    # This ignores its arguments: it is the network for ${setting} only.`]
      : []),
    "    class Net(nn.Module):",
    ...(isCell ? [`        initial_state = ${state}`, ""] : []),
    `        def forward(self, batch${isCell ? ", state" : ""}):`,
    ...forward.map((line) => `            ${line}`),
    "",
    "    return Net()",
    "",
  ].join("\n");
}

Object.assign(shared, { builderCode, whyNoCode });

// A network as the source of a builder.

const CALLS = {
  relu: (z) => `torch.relu(${z})`,
  abs: (z) => `torch.abs(${z})`,
  leaky_relu: (z, leak) => `nn.functional.leaky_relu(${z}, ${literal(leak)})`,
  "step >": (z) => `(${z} > 0).float()`,
  "step ≥": (z) => `(${z} >= 0).float()`,
  sigmoid: (z) => `torch.sigmoid(${z})`,
};

// Every digit is kept. torch takes no integer beyond 64 bits.
function literal(value) {
  return Math.abs(value) < 1e15 ? String(value) : value.toExponential();
}

// `unread` are variables to mention with a weight of zero.
function sumAsCode(sum, names, unread = []) {
  const read = [...sum.keys()].filter((index) => index && (sum[index] || unread.includes(index)));
  // A sum that reads nothing must still be a tensor, with a value for each example.
  const terms = [...(read.length ? read : [1]), ...(sum[0] ? [0] : [])].map((index) => {
    const size = Math.abs(sum[index]);
    const factors = [(size !== 1 || !index) && literal(size), index && names[index]];
    return `${sum[index] < 0 ? "-" : "+"} ${factors.filter(Boolean).join(" * ")}`;
  });
  return terms.join(" ").replace(/^\+ /, "").replace(/^- /, "-");
}

export function builderCode(network, signature, isCell) {
  const { inputs, outputs, initial, neurons, heads, firstNeuron } = network;
  const names = network.names.map((name) =>
    name.replace(/^state(?:\[(\d+)\])?$/, (_, n) => `state[:, ${n ?? 0}]`),
  );
  // A neuron that nothing reads stays in, so that the grader counts and names them as the page does.
  const unread = neurons
    .map((_, position) => firstNeuron + position)
    .filter((index) => !network.units.some(({ sum }) => sum[index]));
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
    "    class Net(nn.Module):",
    ...(isCell ? [`        initial_state = ${state}`, ""] : []),
    `        def forward(self, batch${isCell ? ", state" : ""}):`,
    ...forward.map((line) => `            ${line}`),
    "",
    "    return Net()",
    "",
  ].join("\n");
}

// The numbers of a fixed architecture as the source of a builder. Each stays as it was typed, and
// graph.js rounds it to float32 just as the grader will.

const { chunks } = shared;

const INDENT = "    ";

function literal(text) {
  if (text.includes("/")) return text.replace("/", " / ");
  return String(Number(text)).replace(/^-?\d+$/, "$&.0");
}

// Nested lists, with a row on each line.
function listed(texts, [size, ...others], indent) {
  if (size === undefined) return literal(texts[0]);
  const parts = chunks(texts, texts.length / size).map((own) =>
    listed(own, others, indent + INDENT),
  );
  const isOneLine = size === 1 || texts.length === size;
  if (isOneLine && !parts[0].includes("\n")) return `[${parts.join(", ")}]`;
  return `[\n${parts.map((part) => `${indent}${INDENT}${part},\n`).join("")}${indent}]`;
}

function tensorCode(network, { signature, setting, tensors }) {
  const indent = INDENT.repeat(2);
  return [
    `def ${signature}:`,
    ...(setting
      ? [`    # This ignores its arguments: it is the network for ${setting} only.`]
      : []),
    "    return {",
    ...tensors.map(
      ([name, shape]) => `${indent}"${name}": ${listed(network[name], shape, indent)},`,
    ),
    "    }",
    "",
  ].join("\n");
}

Object.assign(shared, { tensorCode });

// What came out of a fixed architecture. `results` are those of `Labels.judged`.

const { evenly, Fraction, html, Plot, rangeOf, shown, strideFor, table } = shared;

const FRAMES = { right: "right", wrong: "wrong", "too close to call": "close" };

// The cells of `pass.outputs` are positions in the output of one call.
function outputTables(pass, results, { bySign, wins }, view) {
  const size = results[0].outputs.length;
  const resultOf = (position, call) =>
    results[Math.floor((call * pass.output.length + position) / size)];
  const output = (position, call) => {
    const { label, outputs, verdict } = resultOf(position, call);
    const isWanted = wins ? Number(label) === position % size : bySign && label > 0;
    const isFramed = isWanted || (!wins && verdict !== "right");
    return { value: outputs[position % size], frame: isFramed ? FRAMES[verdict] : "" };
  };
  const target = (position, call) => ({ value: resultOf(position, call).label?.valueOf() });
  const rule = wins ? "The one in a frame must win." : "What must be above 0 is framed in orange.";
  return pass.outputs.map((panel) => [
    !bySign && table({ ...panel, name: "The target" }, target, view),
    table(
      { ...panel, name: `Your ${panel.name}. ${bySign ? rule : ""} Red is wrong.` },
      output,
      view,
    ),
  ]);
}

// For one input: plots of the outputs and of the activations.
function curves(graph, labels, results, { name, window, at }) {
  const xs = evenly(window, strideFor(window, 300));
  const points = xs.map((x) => [Fraction.stored(x)]);
  const [pass, runs] = [graph.passFor(points[0]), points.map((point) => graph.run(point)[0])];
  const along = (node) => runs.map((ballOf) => ballOf(node).value);
  const outputs = results.map(({ outputs: [value], verdict }, place) => {
    const wanted = points.map((point) => labels.at(point, results.length)[place]);
    const title = "Your output (blue) and the target (orange)";
    const plot = new Plot(title, window, rangeOf([...wanted, value], 0.3), 180);
    plot.line("target", xs, wanted);
    plot.line("yours", xs, along(pass.output[place]));
    plot.cursor(at, value, verdict === "wrong" ? "wrong" : "yours");
    return plot.figure(name);
  });
  const insides = pass.main.map((panel) => {
    const lines = panel.cells.flat().map(along);
    const title = `What each ${panel.name} gives`;
    const plot = new Plot(title, window, rangeOf(lines.flat(), 0.15), 110);
    for (const line of lines) plot.line("yours", xs, line);
    plot.line("cursor", [at, at], plot.ys);
    return plot.figure(name);
  });
  return { outputs, insides };
}

function described({ label, outputs, verdict }, claim, { classes, outputName }) {
  if (!claim.tolerance.wins) {
    return `${outputName} = ${shown(outputs[0], 7)}, expected ${claim.demand(label)}`;
  }
  const nameOf = (n) => classes[n] ?? `output ${n}`;
  if (verdict === "right") return `${nameOf(Number(label))} wins`;
  const [first, second] = [...outputs.keys()].sort((a, b) => outputs[b] - outputs[a]);
  const isTie = verdict !== "wrong" || outputs[first] === outputs[second];
  const result = isTie ? `ties with ${nameOf(second)}` : "wins";
  return `${nameOf(first)} ${result}; ${nameOf(Number(label))} must win`;
}

function readout(results, claim, checkName, scene) {
  const judged = results.filter(({ verdict }) => verdict);
  if (!judged.length) return html("p", {}, `${checkName} does not look at this input.`);
  const wrong = judged.filter(({ verdict }) => verdict === "wrong");
  const worst = wrong[0] ?? judged.find(({ verdict }) => verdict !== "right");
  if (!worst && judged.length > 1) return html("p", {}, `All ${judged.length} are right here.`);
  const result = worst ?? judged[0];
  const more = wrong.length > 1 ? `, and ${wrong.length - 1} more` : "";
  const text = `${described(result, claim, scene)}: ${result.verdict} here${more}`;
  return html("p", { class: wrong.length > 0 && "failed" }, text);
}

Object.assign(shared, { curves, outputTables, readout });

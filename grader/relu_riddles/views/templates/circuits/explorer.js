// The element <riddle-explorer>, for a network whose neurons the student chooses.

const { define, Fraction, html, pointedAt, shown, windowFor, Workbench } = shared;
const { builderCode, Claim, dot, exact, Judge, Network, search } = shared;
const { diagram, fitPlot, nodePlot, planePlot, slice } = shared;
const { inputControls, inputStride, weightControls } = shared;

class Explorer extends Workbench {
  columns() {
    return [
      ["inputs", "plane"],
      ["editor", "inside", "diagram"],
    ];
  }

  // `input` is a point, or a cell's sequence. `chosen` is the position of a neuron or a head.
  get state() {
    const { network, checkName, input, windows, axis, chosen } = this;
    return { network, checkName, input, windows, axis, chosen };
  }

  set state({ network, checkName, input, windows, axis = 0, chosen = 0 }) {
    Object.assign(this, { network: new Network(network), checkName, windows, axis, chosen });
    this.moveTo(exact(input));
  }

  get code() {
    return builderCode(this.network, this.scene, this.isCell);
  }

  readClaim(data) {
    return new Claim(data);
  }

  get claim() {
    return this.claimOf(this.check);
  }

  get isCell() {
    return Boolean(this.claim.moves);
  }

  // Take another input. The plots follow it if it lies outside them.
  moveTo(input) {
    Object.assign(this, { input: [...input], call: input.length - 1 });
    this.windows = this.windows.map((window, axis) =>
      windowFor(Number(input[axis]), this.scene.start.windows[axis], window),
    );
  }

  drag(event) {
    const part = ["fit", "inside", "plane"].find((name) => this.parts[name].contains(event.target));
    const place = part && pointedAt(this.parts[part], event);
    if (!place) return;
    if (this.isCell) {
      this.call = Math.min(Math.round(place[0]), this.input.length) - 1;
    } else {
      for (const [n, axis] of (part === "plane" ? [0, 1] : [this.axis]).entries()) {
        const stride = inputStride(this, axis);
        this.input[axis] = Fraction.stored(Math.round(place[n] / stride) * stride);
      }
    }
    this.fill("inputs", inputControls(this));
    this.redraw();
  }

  choose(node) {
    this.chosen = node;
    this.rebuild();
  }

  controls() {
    this.fill("inputs", inputControls(this));
    this.fill("editor", weightControls(this));
  }

  draw() {
    const { network, input, chosen, isCell } = this;
    const [view, judge] = [slice(this), new Judge(network, this.claim)];
    const values = isCell ? view.traces[this.call] : network.trace(input);
    const results = isCell ? judge.along(input)[this.call] : judge.at(input);
    const wrong = results.map((result) => result?.verdict === "wrong");
    this.fill(
      "fit",
      results.map((_, output) => fitPlot(network, view, values, output, wrong[output])),
    );
    this.fill(
      "readout",
      results.map((result, output) => {
        const got = `${network.outputs[output]} = ${shown(values[network.size + output], 7)}`;
        const text = result
          ? `${got}, expected ${this.claim.demand(result.wanted)}: ${result.verdict} here`
          : `${got}. ${this.check.name} does not look at this input.`;
        return html("p", { class: wrong[output] && "failed" }, text);
      }),
    );
    const [index, neuron] = [network.firstNeuron + chosen, network.neurons[chosen]];
    const isOutput = !neuron && index < network.size + network.outputs.length;
    const sum = neuron && `has the sum ${shown(dot(neuron.sum, values), 7)}`;
    this.fill(
      "inside",
      sum &&
        html("p", {}, `Here ${network.names[index]} ${sum}, and gives ${shown(values[index], 7)}.`),
      !isOutput && nodePlot(network, view, values, index),
    );
    this.fill(
      "diagram",
      diagram(network, values, chosen, (node) => this.choose(node)),
    );
    this.fill("plane", !isCell && input.length === 2 && planePlot(this, judge));
  }

  search(check) {
    return search(new Judge(this.network, this.claimOf(check)));
  }

  brokenRule({ neurons, depth, skips }) {
    const { network } = this;
    if (network.sigmoidIsMisplaced) {
      return "a sigmoid must be the last neuron, and the output may read nothing else";
    }
    if (network.neurons.length > (neurons ?? Infinity)) {
      return `the budget is ${neurons}, and you use ${network.neurons.length}`;
    }
    if (network.depth > (depth ?? Infinity)) return `the depth may be at most ${depth}`;
    return !skips && network.hasSkips ? "skip connections are not allowed" : "";
  }
}

define("riddle-explorer", Explorer);

// The element <riddle-tensors>, for a fixed architecture: the student sets only its numbers.

const { chunks, define, exact, Fraction, menu, pointedAt, strideFor, windowFor, Workbench } =
  shared;
const { curves, floatOf, Graph, Labels, outputTables, readout, table } = shared;
const { tensorCode, tensorInputs, tensorWeights } = shared;

const MASKED = -1e300; // see lab/panels.py

class TensorExplorer extends Workbench {
  #showsAll = false;
  #window; // of the plots, where there is one input

  columns() {
    return [["inputs", "choice", "inside"], ["editor"]];
  }

  // `network` has the numbers of each tensor, as texts. `input` is a flat list.
  get state() {
    const { network, checkName, input } = this;
    return { network, checkName, input };
  }

  set state({ network, checkName, input }) {
    Object.assign(this, { network: structuredClone(network), checkName, input: exact(input) });
  }

  get code() {
    return tensorCode(this.network, this.scene);
  }

  get graph() {
    return new Graph(this.scene.graph, this.#weights);
  }

  get #weights() {
    return this.scene.tensors.flatMap(([name]) => this.network[name]);
  }

  readClaim(data) {
    return new Labels(data);
  }

  moveTo(input) {
    this.input = [...input];
  }

  drag(event) {
    const figure = event.target.closest("figure");
    const place = figure && pointedAt(figure, event);
    if (!place) return;
    const stride = this.scene.form.slots[0].whole ? 1 : strideFor(this.#window, 256);
    this.moveTo([Fraction.stored(Math.round(place[0] / stride) * stride)]);
    this.fill("inputs", tensorInputs(this));
    this.redraw();
  }

  controls() {
    const choose = (index) => {
      this.#showsAll = index > 0;
      this.redraw();
    };
    const choices = ["the main layers", "every layer"];
    this.fill("inputs", tensorInputs(this));
    this.fill("choice", menu("Show", choices, Number(this.#showsAll), choose));
    this.fill("editor", tensorWeights(this));
  }

  draw() {
    const { graph, input } = this;
    const { slots, width, isSequence, isCurve } = this.scene.form;
    const [labels, pass, calls] = [
      this.claimOf(this.check),
      graph.passFor(input),
      graph.run(input),
    ];
    const results = labels.judged(graph, input, calls);
    const nameOf = (x, n) => slots[n].names[slots[n].values.indexOf(Number(x))];
    const headings = isSequence && chunks(input, width).map((own) => own.map(nameOf).join(","));
    const view = { calls, headings, isCell: graph.initial.length > 0 };
    const cellOf = (node, call) => (calls[call](node).value === MASKED ? {} : calls[call](node));
    const layers = (this.#showsAll ? pass.layers : pass.main).map((panel) =>
      table(panel, cellOf, view),
    );
    if (isCurve) {
      const [{ name, window }, at] = [slots[0], Number(input[0])];
      this.#window = windowFor(at, window, this.#window);
      const plots = curves(graph, labels, results, { name, at, window: this.#window });
      this.fill("fit", plots.outputs);
      this.fill("inside", plots.insides, layers);
    } else {
      this.fill("fit", outputTables(pass, results, labels.claim.tolerance, view));
      this.fill("inside", layers);
    }
    this.fill("readout", readout(results, labels.claim, this.check.name, this.scene));
  }

  *search(check) {
    const [graph, labels] = [this.graph, this.claimOf(check)];
    let doubt;
    for (const input of labels.inputs) {
      const verdicts = labels.judged(graph, input).map(({ verdict }) => verdict);
      if (verdicts.includes("wrong")) return { input, verdict: "wrong" };
      const verdict = verdicts.find((own) => own && own !== "right");
      if (verdict) doubt ??= { input, verdict };
      yield;
    }
    return doubt;
  }

  brokenRule({ weights }) {
    const count = this.#weights.filter((text) => Math.fround(floatOf(text))).length;
    const isOver = count > (weights ?? Infinity);
    return isOver ? `at most ${weights} numbers may be other than 0, and ${count} are` : "";
  }
}

define("riddle-tensors", TensorExplorer);

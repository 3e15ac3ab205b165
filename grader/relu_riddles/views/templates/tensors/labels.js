// What a check asks of a fixed architecture at one input, and whether it is met. An input is a flat
// list of Fractions. A place is one output or, where a class must win, one row of classes.

const { Claim, exact, Fraction, ONE } = shared;

// A Python target, as the decision diagram of views/explorer/tensors.py.
function* lookedUp({ columns, forks, places }, input) {
  const choices = [];
  for (const [n, x] of input.entries()) {
    const [axis, values] = columns[n] ?? [0, []];
    const open = choices[axis] ?? [...values.keys()];
    choices[axis] = open.filter((choice) => !values[choice].minus(x).sign);
    if (!choices[axis].length) return;
  }
  for (const [place, root] of places[input.length] ?? []) {
    let fork = forks[root];
    while (Array.isArray(fork)) fork = forks[fork[1 + choices[fork[0]][0]]];
    if (fork !== null) yield [place, Fraction.of(fork)];
  }
}

function chunks(values, size) {
  const starts = Array.from({ length: values.length / size }, (_, n) => n * size);
  return starts.map((start) => values.slice(start, start + size));
}

class Labels {
  constructor({ tables, inputs, ...others }) {
    this.claim = new Claim(others);
    this.inputs = exact(inputs);
    const exactColumns = ({ columns }) => columns.map(([axis, values]) => [axis, exact(values)]);
    this.tables = tables.map((table) => ({ ...table, columns: exactColumns(table) }));
  }

  // The label of each place that has one.
  at(input, places) {
    const { claim } = this;
    if (claim.moves) return claim.targetsAlong(chunks(input, claim.width)).flat();
    const labels = Array.from({ length: places }, (_, place) => claim.targets(input, place)[0]);
    for (const table of this.tables) {
      for (const [place, label] of lookedUp(table, input)) labels[place] = label;
    }
    return labels;
  }

  // `{label, outputs, verdict}` for each place. It has a verdict only if it has a label.
  judged(graph, input, calls = graph.run(input)) {
    const { output, classes } = graph.passFor(input);
    const outputs = calls.flatMap((ballOf) => output.map(ballOf));
    const places = chunks(outputs, this.claim.tolerance.wins ? classes : 1);
    const labels = this.at(input, places.length);
    const points = chunks(input, input.length / calls.length);
    return places.map((balls, place) => {
      const point = points[Math.floor((place * calls.length) / places.length)];
      const label = labels[place];
      const verdict = label && this.#verdict(balls, label, point);
      return { label, outputs: balls.map(({ value }) => value), verdict };
    });
  }

  // It is sure only if the best and the worst that the balls allow are judged alike.
  #verdict(balls, label, point) {
    if (!balls.every(({ value, radius }) => Number.isFinite(value + radius))) {
      return "too close to call";
    }
    const [output, wanted] = this.claim.tolerance.wins ? [Number(label), ONE] : [0, label];
    const [first, second] = [1, -1].map((lean) => {
      const ends = balls.map(({ value, radius }, n) =>
        Fraction.stored(value).plus(Fraction.stored((n === output ? lean : -lean) * radius)),
      );
      return this.claim.side(ends, output, wanted, point);
    });
    if (first !== second) return "too close to call";
    return first ? "wrong" : "right";
  }
}

Object.assign(shared, { chunks, Labels });

// What both explorers share: they keep the work, undo it, look for errors, and copy it as code.
// The element's `data-scene` is written by views/explorer/. A subclass has:
//
//   state          all that Undo brings back, as something that JSON can hold
//   code           the network, as a builder
//   columns()      the names of the parts, in two columns
//   controls()     fills the parts that hold controls, and draw() fills the others
//   readClaim()    makes an object of a claim's data
//   moveTo()       takes another input, and drag() one that the pointer shows
//   search()       a generator that yields often. It returns the worst {input, verdict} that it finds.
//   brokenRule()   what else fails a check, such as its budget

const { button, History, html, menu } = shared;

const REST = 80; // milliseconds without a change, before the search starts
const TURN = 20; // milliseconds for which the search may hold up the page

class Workbench extends HTMLElement {
  parts = {};
  #claims = [];

  connectedCallback() {
    if (this.scene) return;
    this.scene = JSON.parse(this.dataset.scene);
    this.state = this.scene.start;
    this.startCode = this.code;
    this.startInput = String(this.input);
    this.history = new History(this.scene.key, JSON.stringify(this.state));
    this.#layOut();
    // A notebook would move the focus to its own cell, and take the keys.
    for (const kind of ["focusin", "mousedown", "keydown"]) {
      this.addEventListener(kind, (event) => event.stopPropagation());
    }
    for (const kind of ["pointerdown", "pointermove"]) {
      this.addEventListener(kind, (event) => event.buttons && this.drag(event));
    }
    this.addEventListener("keydown", (event) => {
      const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
      if (key !== "z" && key !== "y") return;
      event.preventDefault();
      this.#travel(key === "y" || event.shiftKey ? 1 : -1);
    });
    this.#restore();
  }

  #layOut() {
    const part = (name) => {
      this.parts[name] = html("div", { class: name });
      return this.parts[name];
    };
    const [left, right] = this.columns().map((names) => names.map(part));
    const watched = html("div", { class: "watched" }, ["fit", "readout"].map(part));
    this.copied = html("span", { role: "status" });
    this.undo = button("Undo", () => this.#travel(-1));
    this.redo = button("Redo", () => this.#travel(1));
    const tools = [this.undo, this.redo, button("Start again", () => this.#startAgain())];
    this.replaceChildren(
      html("div", { class: "tools" }, part("target"), html("div", {}, tools), part("notice")),
      html("div", { class: "columns" }, html("div", {}, watched, left), html("div", {}, right)),
      html("h3", {}, "What this page can tell of the checks"),
      part("forecast"),
      html(
        "p",
        { class: "faint" },
        `This page only tries some inputs. Only ${this.scene.prover} proves an answer.`,
      ),
      html(
        "p",
        {},
        button("Copy as code", () => this.#copy()),
        this.copied,
      ),
      part("code"),
    );
    this.fill("forecast", "Looking for errors…");
    this.parts.readout.setAttribute("aria-live", "polite");
  }

  // The check whose target is shown.
  get check() {
    const usable = this.scene.checks.filter(({ claim }) => claim !== null);
    return usable.find(({ name }) => name === this.checkName) ?? usable[0];
  }

  claimOf({ claim }) {
    this.#claims[claim] ??= this.readClaim(this.scene.claims[claim]);
    return this.#claims[claim];
  }

  // Make a change that Undo takes back. In the midst of a gesture, the controls stay as they are.
  edit(change, gesture) {
    this.history.present = JSON.stringify(this.state);
    change();
    this.history.record(JSON.stringify(this.state), gesture);
    if (gesture) this.redraw();
    else this.rebuild();
  }

  #startAgain() {
    this.edit(() => {
      this.state = this.scene.start;
    });
  }

  #travel(by) {
    if (!this.history.canMove(by)) return;
    this.history.move(by);
    this.#restore();
  }

  #restore() {
    this.state = JSON.parse(this.history.present);
    this.rebuild();
  }

  fill(part, ...children) {
    this.parts[part].replaceChildren(...html("div", {}, children).childNodes);
  }

  // Make the controls anew. The keyboard's focus stays on the control with the same name.
  rebuild() {
    const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;
    const focused = this.contains(document.activeElement) && nameOf(document.activeElement);
    const names = this.scene.checks.filter(({ claim }) => claim !== null).map(({ name }) => name);
    const choose = (index) => this.edit(() => Object.assign(this, { checkName: names[index] }));
    this.fill("target", menu("Check", names, names.indexOf(this.check.name), choose));
    this.controls();
    this.redraw();
    if (!focused) return;
    const controls = [...this.querySelectorAll(":is(button, select, input):enabled")];
    const same = controls.find((control) => nameOf(control) === focused);
    (same ?? this.querySelector(".editor :enabled")).focus({ preventScroll: true });
  }

  redraw() {
    const { code, history, scene } = this;
    this.draw();
    // The page cannot decide every tie, but the grader has decided this one.
    const isMiss =
      scene.startsAtMiss && this.#hasFailed(this.check) && `${this.input}` === this.startInput;
    if (isMiss && !this.parts.readout.querySelector(".failed")) {
      this.parts.readout.append(
        html("p", { class: "failed" }, "The grader found this input wrong."),
      );
    }
    this.undo.setAttribute("aria-disabled", !history.canMove(-1));
    this.redo.setAttribute("aria-disabled", !history.canMove(1));
    this.fill(
      "notice",
      scene.graded && code !== this.startCode && "This is no longer the network that was graded. ",
      !history.isKept && "The browser cannot keep your work here. Copy the code before you leave.",
    );
    if (code === this.parts.code.textContent) return;
    this.fill("code", html("pre", {}, code));
    this.copied.textContent = "";
    this.parts.forecast.setAttribute("aria-busy", "true");
    this.#resume(this.#forecast(), REST);
  }

  #resume(search, delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      const end = performance.now() + TURN;
      while (!search.next().done) {
        if (performance.now() > end) return this.#resume(search, 0);
      }
    }, delay);
  }

  *#forecast() {
    const [failing, found, lines] = [new Set(), [], []];
    for (const check of this.scene.checks) {
      const isJudged = check.claim !== null && !failing.has(check.needs);
      if (isJudged && !(check.claim in found)) found[check.claim] = yield* this.search(check);
      const worst = isJudged ? found[check.claim] : undefined;
      const fault = this.#fault(check, worst, failing);
      if (fault) failing.add(check.name);
      lines.push(this.#line(check, fault, worst));
    }
    this.fill("forecast", html("ul", {}, lines));
    this.parts.forecast.removeAttribute("aria-busy");
  }

  // Why the check surely fails, if it does.
  #fault(check, worst, failing) {
    if (check.claim === null) return "";
    if (failing.has(check.needs)) return `${check.needs} must pass first`;
    if (worst?.verdict === "wrong") return "it is wrong";
    return this.brokenRule(check) || (this.#hasFailed(check) ? "it fails, as the report says" : "");
  }

  #hasFailed({ name }) {
    return name === this.scene.failedCheck && this.code === this.startCode;
  }

  #line({ name, claim, triesOthers, conditions }, fault, worst) {
    const { setting } = this.scene;
    let text = "no error found so far";
    if (fault) text = fault;
    else if (claim === null) text = `it does not use the network for ${setting}`;
    else if (worst) text = "one input is too close to call";
    else if (triesOthers) text = `no error found for ${setting}. It also tries other values`;
    const show = () => {
      this.edit(() => {
        this.checkName = name;
        this.moveTo(worst.input);
      });
      this.parts.notice.prepend(`This is the input for ${name}. Undo takes you back. `);
      this.querySelector(".target select").focus({ preventScroll: true });
      this.scrollIntoView();
    };
    return html(
      "li",
      { "data-check": name, class: fault ? "fails" : "open" },
      html("b", {}, name),
      `: ${text}. `,
      conditions && `The page cannot test this: ${conditions} `,
      worst && button("Show where", show, { "aria-label": `Show where, for ${name}` }),
    );
  }

  async #copy() {
    try {
      await navigator.clipboard.writeText(this.code);
      this.copied.textContent = `Copied. ${this.scene.afterCopy}`;
    } catch {
      getSelection().selectAllChildren(this.parts.code);
      this.copied.textContent = "The code is selected. Copy it with Ctrl+C or ⌘C.";
    }
  }
}

// In a notebook, each output brings this script along.
function define(name, element) {
  if (!customElements.get(name)) customElements.define(name, element);
}

Object.assign(shared, { define, Workbench });

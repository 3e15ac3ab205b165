// The element <riddle-explorer>. Its `data-scene` is written by views/explorer.py.

import { accepts, expected, expectedAlong, forecast } from "./claims.js";
import { builderCode } from "./code.js";
import { inputControls, inputStep, weightControls } from "./controls.js";
import { diagram } from "./diagram.js";
import { button, html, shown } from "./elements.js";
import { dot, Network } from "./network.js";
import { fitPlot, planePlot, pointedAt, slice, unitPlot } from "./plots.js";

const PARTS = [
  "fit",
  "inputs",
  "readout",
  "editor",
  "unit",
  "diagram",
  "plane",
  "forecast",
  "code",
];

class Explorer extends HTMLElement {
  connectedCallback() {
    if (this.scene) return;
    this.scene = JSON.parse(this.dataset.scene);
    const parts = Object.fromEntries(PARTS.map((name) => [name, html("div", { class: name })]));
    this.parts = parts;
    parts.readout.setAttribute("aria-live", "polite");
    const status = html("span", { role: "status" });
    this.replaceChildren(
      html("div", {}, parts.fit, parts.inputs, parts.readout, parts.plane),
      html("div", {}, parts.editor, parts.unit, parts.diagram),
      html(
        "div",
        { class: "whole" },
        parts.forecast,
        html(
          "p",
          { class: "faint" },
          `This page only tries some inputs. Only ${this.scene.prover} proves an answer.`,
        ),
        html(
          "p",
          {},
          button("Copy as code", () => this.copy(status)),
          status,
        ),
        parts.code,
      ),
    );
    for (const name of ["fit", "unit", "plane"]) {
      for (const kind of ["pointerdown", "pointermove"]) {
        parts[name].addEventListener(kind, (event) => event.buttons && this.drag(name, event));
      }
    }
    // A notebook would move the focus to its own cell, and take the keys.
    for (const kind of ["focusin", "mousedown", "keydown"]) {
      this.addEventListener(kind, (event) => event.stopPropagation());
    }
    this.start();
  }

  start() {
    const { network, claim, windows, input } = this.scene;
    Object.assign(this, {
      network: new Network(network),
      claim,
      windows: [...windows],
      axis: 0,
      chosen: 0,
    });
    this.moveTo(structuredClone(input));
    this.rebuild();
  }

  // Take another input. The plots follow it if it lies outside them.
  moveTo(input) {
    if (this.claim.moves) {
      Object.assign(this, { sequence: input, call: input.length - 1 });
      return;
    }
    this.point = input.map((x) => Math.min(Math.max(x, -1e15), 1e15));
    this.windows = this.windows.map(([low, high], axis) => {
      const x = this.point[axis];
      const half = Math.max((high - low) / 2, Math.abs(x) * 1e-9);
      return low <= x && x <= high ? [low, high] : [x - half, x + half];
    });
  }

  drag(part, event) {
    const place = pointedAt(this.parts[part], event);
    if (!place) return;
    if (this.sequence) {
      this.call = Math.min(Math.round(place[0]), this.sequence.length) - 1;
    } else {
      for (const [n, axis] of (part === "plane" ? [0, 1] : [this.axis]).entries()) {
        const step = inputStep(this, axis);
        this.point[axis] = Math.round(place[n] / step) * step;
      }
    }
    this.fill("inputs", inputControls(this));
    this.draw();
  }

  choose(unit) {
    this.chosen = unit;
    this.rebuild();
  }

  // Make the controls anew. The keyboard's focus stays on the control with the same name.
  rebuild() {
    const nameOf = (control) => control.getAttribute("aria-label") ?? control.textContent;
    const focused = this.contains(document.activeElement) && nameOf(document.activeElement);
    this.fill("inputs", inputControls(this));
    this.fill("editor", weightControls(this));
    this.draw();
    if (!focused) return;
    const controls = [...this.querySelectorAll("button, select, input")];
    (
      controls.find((control) => nameOf(control) === focused) ?? this.querySelector("select")
    ).focus();
  }

  fill(part, ...children) {
    this.parts[part].replaceChildren(...html("div", {}, children).childNodes);
  }

  // The value of each variable and head, at the present input.
  get values() {
    return this.sequence
      ? this.network.unroll(this.sequence)[this.call]
      : this.network.trace(this.point);
  }

  draw() {
    const { network, values, chosen } = this;
    const view = slice(this);
    const index = network.firstNeuron + chosen;
    const results = network.outputs.map((_, output) => this.result(values, output));
    const neuron = network.neurons[chosen];
    const isOutput = !neuron && index < network.size + network.outputs.length;
    this.fill(
      "fit",
      results.map(({ wrong }, output) => fitPlot(network, view, values, output, wrong)),
    );
    this.fill(
      "readout",
      results.map(({ text, wrong }) => html("p", { class: wrong ? "failed" : "" }, text)),
    );
    this.fill(
      "unit",
      neuron &&
        html(
          "p",
          {},
          `Here ${network.names[index]} has the sum ${shown(dot(neuron.sum, values), 7)}, and gives ${shown(values[index], 7)}.`,
        ),
      !isOutput && unitPlot(network, view, values, index),
    );
    this.fill(
      "diagram",
      diagram(network, values, chosen, (unit) => this.choose(unit)),
    );
    this.fill("plane", this.point?.length === 2 && planePlot(this));
    const code = builderCode(network, this.scene.signature, Boolean(this.sequence));
    if (code !== this.code) {
      this.code = code;
      this.fill("code", html("pre", {}, code));
      // The search takes longer than a frame, so it waits until the sliders rest.
      this.parts.forecast.setAttribute("aria-busy", "true");
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.showForecast(), 80);
    }
  }

  result(values, output) {
    const { network, claim, sequence, call } = this;
    const got = values[network.size + output];
    const wanted = sequence
      ? expectedAlong(claim, sequence)[call][output]
      : expected(claim, this.point, output);
    const start = `${network.outputs[output]} = ${shown(got, 7)}`;
    if (wanted === undefined) return { text: `${start}. This check does not look at this input.` };
    const wrong = !accepts(claim.tolerance, got, wanted, sequence?.[call] ?? this.point);
    return {
      text: `${start}, expected ${shown(wanted, 7)}: ${wrong ? "wrong" : "right"} here`,
      wrong,
    };
  }

  showForecast() {
    const passed = new Set();
    const lines = this.scene.checks.map((check) => {
      const blocked = check.needs && !passed.has(check.needs);
      const { fault, miss, claim } = blocked
        ? { fault: `${check.needs} must pass first` }
        : forecast(this.network, check, this.scene.windows);
      if (!fault) passed.add(check.name);
      const show = () => {
        this.claim = claim;
        this.moveTo(structuredClone(miss));
        this.rebuild();
      };
      return html(
        "li",
        { "data-check": check.name, class: fault ? "fails" : "passes" },
        html("b", {}, check.name),
        fault ? `: ${fault}. ` : html("span", { class: "passed" }, ": looks right."),
        miss && button("Show where", show, { "aria-label": `Show where ${check.name} fails` }),
      );
    });
    this.fill(
      "forecast",
      html("h3", {}, "What the checks will probably say"),
      html("ul", {}, lines),
      this.scene.remark && html("p", {}, this.scene.remark),
    );
    this.parts.forecast.removeAttribute("aria-busy");
  }

  async copy(status) {
    try {
      await navigator.clipboard.writeText(this.code);
      status.textContent = "Copied. Paste it in the place of your builder.";
    } catch {
      getSelection().selectAllChildren(this.parts.code);
      status.textContent = "The code is selected. Copy it with Ctrl+C or ⌘C.";
    }
  }
}

// In a notebook, each output brings this script along.
if (!customElements.get("riddle-explorer")) customElements.define("riddle-explorer", Explorer);

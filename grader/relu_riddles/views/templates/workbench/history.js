// The states that a page has been in, as texts. The browser keeps them for the next visit.

const MOST_KEPT = 100_000; // characters, as all pages share a few million

class History {
  #gesture;
  #known = null; // what we last read from the browser's storage, or wrote there

  constructor(key, start) {
    Object.assign(this, { key, states: [start], at: 0, isKept: true }, this.#news(key));
  }

  get present() {
    return this.states[this.at];
  }

  set present(state) {
    this.states[this.at] = state;
  }

  canMove(by) {
    return this.at + by in this.states;
  }

  move(by) {
    this.at += by;
    this.#gesture = undefined;
    this.#keep();
  }

  // Add a state. One from the same gesture as the last takes its place.
  record(state, gesture) {
    this.states.length = gesture && gesture === this.#gesture ? this.at : this.at + 1;
    const isNew = state !== this.states.at(-1);
    if (isNew) this.states.push(state);
    this.#gesture = isNew ? gesture : undefined;
    this.at = this.states.length - 1;
    this.#keep();
  }

  // What is in the storage, unless we know it already.
  #news(key) {
    try {
      const text = localStorage.getItem(key);
      const isNews = text !== this.#known;
      this.#known = text;
      return isNews ? JSON.parse(text) : null;
    } catch {
      this.isKept = false; // a frame in a sandbox has no storage
      return null;
    }
  }

  #keep() {
    // The same page may be open twice. What the other one made stays within the reach of Undo.
    const other = this.#news(this.key);
    if (other) this.states.splice(this.at++, 0, other.states[other.at]);
    const room = Math.ceil(MOST_KEPT / this.present.length / 2);
    const first = Math.max(0, this.at - room);
    const states = this.states.slice(first, this.at + room);
    const text = JSON.stringify({ states, at: this.at - first });
    try {
      localStorage.setItem(this.key, text);
      this.#known = text;
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }
}

Object.assign(shared, { History });

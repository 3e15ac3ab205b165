// Exact numbers, and how they are typed.

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;
const THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/; // "1,500" is 1500 to some, and 1.5 to others

function gcd(a, b) {
  while (b) [a, b] = [b, a % b];
  return a < 0n ? -a : a;
}

const bits = (whole) => 4 * whole.toString(16).length;

// `top / bottom`, where `bottom` is positive. Only `reduced` is in lowest terms, as that is slow.
class Fraction {
  constructor(top, bottom = 1n) {
    this.top = top;
    this.bottom = bottom;
  }

  // What a text such as "1/3", "−2.5e3" or "1,5" says. Undefined if that is not one number.
  static read(text) {
    const parts = text.replace(/[−–]/g, "-").split("/");
    const [top, bottom] = [parts[0], parts[1] ?? "1"].map((part) => decimal(part.trim()));
    return parts.length < 3 && top && bottom?.sign ? top.over(bottom).reduced : undefined;
  }

  // A number or a text of our own, as it is written: 0.1 is one tenth.
  static of(value) {
    return Number.isSafeInteger(value) ? new Fraction(BigInt(value)) : Fraction.read(`${value}`);
  }

  // The very value of a finite float.
  static stored(float) {
    let bottom = 1n;
    for (; !Number.isInteger(float); float *= 2) bottom *= 2n;
    return new Fraction(BigInt(float), bottom);
  }

  plus({ top, bottom }) {
    if (bottom === this.bottom) return new Fraction(this.top + top, bottom);
    const common = gcd(this.bottom, bottom);
    const [ours, theirs] = [bottom / common, this.bottom / common];
    return new Fraction(this.top * ours + top * theirs, this.bottom * ours);
  }

  minus(other) {
    return this.plus(other.negated);
  }

  times({ top, bottom }) {
    return new Fraction(this.top * top, this.bottom * bottom);
  }

  over({ top, bottom }) {
    return this.times(top < 0n ? new Fraction(-bottom, -top) : new Fraction(bottom, top));
  }

  get negated() {
    return new Fraction(-this.top, this.bottom);
  }

  get size() {
    return this.top < 0n ? this.negated : this;
  }

  get sign() {
    return this.top < 0n ? -1 : Number(this.top > 0n);
  }

  get isWhole() {
    return this.top % this.bottom === 0n;
  }

  get floor() {
    return new Fraction(this.top / this.bottom - BigInt(this.sign < 0 && !this.isWhole));
  }

  get ceiling() {
    return this.negated.floor.negated;
  }

  get reduced() {
    const common = gcd(this.top, this.bottom);
    return new Fraction(this.top / common, this.bottom / common);
  }

  // A float next to it, for `Number(...)`.
  valueOf() {
    const parts = [Number(this.top), Number(this.bottom)];
    if (parts.every(Number.isFinite)) return parts[0] / parts[1];
    const shift = bits(this.bottom) - bits(this.top) + 72;
    return Number((this.top << BigInt(shift)) / this.bottom) * 2 ** -72 * 2 ** (72 - shift);
  }

  // Every digit of it: as a decimal if that ends, and else as a fraction.
  toString() {
    const { top, bottom } = this.size.reduced;
    const [sign, places] = [this.sign < 0 ? "-" : "", bits(bottom)];
    const scaled = top * 10n ** BigInt(places);
    if (scaled % bottom) return `${sign}${top}/${bottom}`;
    const digits = `${scaled / bottom}`.padStart(places + 1, "0");
    return `${sign}${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, "");
  }

  toJSON() {
    return this.sign ? this.toString() : 0;
  }
}

function decimal(text) {
  const match = !THOUSANDS.test(text) && DECIMAL.exec(text.replace(",", "."));
  const [, sign, whole, tail = "", exponent = 0] = match || [];
  if (!whole && !tail) return undefined;
  const power = BigInt(Number(exponent) - tail.length);
  const top = BigInt(`${sign}${whole}${tail}`);
  return power < 0n ? new Fraction(top, 10n ** -power) : new Fraction(top * 10n ** power);
}

Object.assign(shared, { Fraction, ONE: new Fraction(1n), ZERO: new Fraction(0n) });

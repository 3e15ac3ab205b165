"""Exact real numbers, for the single inputs that float64 leaves open.

A number is a fraction, or a polynomial with rational coefficients in *atoms*, such as exp(-3).
Equal expressions share an atom, so they cancel, and a tie comes out as exactly 0. Each atom has
decimal bounds whose exponent has no practical limit, so 1 - exp(-10000) is surely below 1.
"""

from collections.abc import Callable, Hashable, Iterable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cached_property, reduce
from itertools import count

from relu_riddles.proof.effort import Undecided

_DIGITS = 80
_MOST_TERMS = 64  # a longer product is not multiplied out
_LARGEST_EXPONENT = Decimal(10**9)

_DOWN = Context(_DIGITS, ROUND_FLOOR, MIN_EMIN, MAX_EMAX)
_UP = Context(_DIGITS, ROUND_CEILING, MIN_EMIN, MAX_EMAX)

Ends = tuple[Decimal, Decimal]


class _Atom:
    _serials = count()

    def __init__(self, ends: Ends) -> None:
        self.ends, self.serial = ends, next(self._serials)


_Term = tuple[_Atom, ...]
_atoms: dict[Hashable, _Atom] = {}


class Polynomial:
    def __init__(self, terms: dict[_Term, Fraction]) -> None:
        self.terms = terms

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    @cached_property
    def ends(self) -> Ends:
        low = high = Decimal(0)
        for term, factor in self.terms.items():
            least, most = reduce(_times, (atom.ends for atom in term), ends(factor))
            low, high = _DOWN.add(low, least), _UP.add(high, most)
        return low, high


Exact = Fraction | Polynomial

ZERO, ONE = Fraction(0), Fraction(1)


def ends(x: Exact) -> Ends:
    if isinstance(x, Polynomial):
        return x.ends
    return _DOWN.divide(x.numerator, x.denominator), _UP.divide(x.numerator, x.denominator)


def nearly(x: Exact) -> float:
    return float(_DOWN.divide(_DOWN.add(*ends(x)), 2))


def length(x: Exact) -> int:
    return len(x.terms) if isinstance(x, Polynomial) else 1


def is_positive(x: Exact, or_zero: bool = False) -> bool | None:
    """None if it is too close to call."""
    low, high = x.ends if isinstance(x, Polynomial) else (x, x)
    if or_zero:
        return True if low >= 0 else False if high < 0 else None
    return True if low > 0 else False if high <= 0 else None


def between(low: Decimal, high: Decimal) -> Exact:
    """Some number from `low` to `high`, of which nothing else is known."""
    return Polynomial({(_Atom((low, high)),): ONE})


def named(key: Hashable, bounds: Callable[[], Ends]) -> Exact:
    """The number that `key` describes."""
    if (atom := _atoms.get(key)) is None:
        atom = _atoms[key] = _Atom(bounds())
    return Polynomial({(atom,): ONE})


def forget_names() -> None:
    """Free the atoms. Numbers from before stay valid, but no longer cancel against new ones."""
    _atoms.clear()


def sum_of_products(pairs: Iterable[tuple[Exact, Exact]]) -> Exact:
    terms: dict[_Term, Fraction] = {}
    top, bottom = 0, 1  # the rational products, which are reduced only once
    for a, b in pairs:
        if not isinstance(a, Polynomial) and not isinstance(b, Polynomial):
            own_top, own_bottom = a.numerator * b.numerator, a.denominator * b.denominator
            if bottom % own_bottom:
                top, bottom = top * own_bottom, bottom * own_bottom
            top += own_top * (bottom // own_bottom)
            continue
        if min(length(a), length(b)) > 1 and length(a) * length(b) > _MOST_TERMS:
            a, b = _shortened(a), _shortened(b)
        for first, p in _terms(a).items():
            for second, q in _terms(b).items():
                term = tuple(sorted(first + second, key=lambda atom: atom.serial))
                terms[term] = terms[term] + p * q if term in terms else p * q
    if not terms:
        return Fraction(top, bottom)
    terms[()] = terms.get((), ZERO) + Fraction(top, bottom)
    terms = {term: factor for term, factor in terms.items() if factor}
    return Polynomial(terms) if any(terms) else terms.get((), ZERO)


def difference(a: Exact, b: Exact) -> Exact:
    return sum_of_products([(ONE, a), (-ONE, b)])


def exp(x: Exact) -> Exact:
    def bounds() -> Ends:
        low, high = ends(x)
        if high > _LARGEST_EXPONENT:
            raise Undecided
        # Python rounds exp and sqrt correctly, but always to nearest.
        least = _DOWN.next_minus(_DOWN.exp(low)) if low > -_LARGEST_EXPONENT else Decimal(0)
        return least, _UP.next_plus(_UP.exp(max(high, -_LARGEST_EXPONENT)))

    return ONE if x == 0 else named(("exp", x), bounds)


def sqrt(x: Exact) -> Exact:
    low, high = ends(x)
    if low < 0:
        raise Undecided
    if not isinstance(x, Polynomial):
        root = Fraction(_DOWN.sqrt(x.numerator)) / Fraction(_DOWN.sqrt(x.denominator))
        if root * root == x:
            return root
    return named(
        ("sqrt", x), lambda: (_DOWN.next_minus(_DOWN.sqrt(low)), _UP.next_plus(_UP.sqrt(high)))
    )


def reciprocal(x: Exact) -> Exact:
    low, high = ends(x)
    if low <= 0 <= high:
        raise Undecided
    if not isinstance(x, Polynomial):
        return 1 / x
    return named(("reciprocal", x), lambda: (_DOWN.divide(1, high), _UP.divide(1, low)))


def _terms(x: Exact) -> dict[_Term, Fraction]:
    return x.terms if isinstance(x, Polynomial) else {(): x}


def _shortened(x: Exact) -> Exact:
    """The same number, as its rational part plus one atom."""
    rational = _terms(x).get((), ZERO)
    rest = difference(x, rational)
    return sum_of_products([(ONE, rational), (ONE, named(("sum", rest), lambda: ends(rest)))])


def _times(a: Ends, b: Ends) -> Ends:
    corners = [(p, q) for p in a for q in b]
    return min(_DOWN.multiply(*c) for c in corners), max(_UP.multiply(*c) for c in corners)

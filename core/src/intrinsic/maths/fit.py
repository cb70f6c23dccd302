"""Prints coefficients.rs: `python3 fit.py > coefficients.rs && cargo fmt`. It needs mpmath.

Each polynomial is a weighted least-squares fit at Chebyshev nodes, which is close to minimax. Its coefficients are
rounded from the lowest up, and the rest are fitted again after each. It has the fewest terms that meet its tolerance.
"""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp
from mpmath import mpf

mp.mp.dps = 120
NODES = 240
SINGLE, DOUBLE = 24, 53


@dataclass
class Fit:
    name: str
    what: str
    ends: tuple[float, float]
    function: Callable[[mpf], mpf]
    # What an error in the polynomial is multiplied by, as a share of the result.
    weight: Callable[[mpf], mpf]
    # In units of 2 ** -precision.
    tolerance: float = 0.25
    precisions: tuple[int, int] = (SINGLE, DOUBLE)


def rounded(value: mpf, precision: int, direction: str = "n") -> mpf:
    return mp.fadd(value, 0, prec=precision, rounding=direction)


def coefficients(fit: Fit, precision: int) -> list[mpf]:
    low, high = map(mpf, fit.ends)
    nodes = [low + (high - low) * (1 + mp.cospi((k + mpf(0.5)) / NODES)) / 2 for k in range(NODES)]
    points = [(x, fit.function(x), abs(fit.weight(x))) for x in nodes]
    moments = [mp.fsum(w * w * x**n for x, _, w in points) for n in range(60)]
    targets = [mp.fsum(w * w * y * x**n for x, y, w in points) for n in range(30)]

    def completed(fixed: list[mpf], count: int) -> list[mpf]:
        free = range(len(fixed), count)
        right = [targets[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free]
        return fixed + list(mp.lu_solve([[moments[i + j] for j in free] for i in free], right))

    for count in range(2, 30):
        exact = completed([], count)
        if max(w * abs(mp.polyval(exact[::-1], x) - y) for x, y, w in points) * 2**precision < fit.tolerance:
            fixed: list[mpf] = []
            for at in range(count):
                fixed.append(rounded(completed(fixed, count)[at], precision))
            return fixed
    raise ValueError(f"{fit.name} needs too many terms")


def parts(value: mpf, precision: int, count: int) -> list[mpf]:
    found: list[mpf] = []
    for _ in range(count):
        found.append(rounded(value - mp.fsum(found), precision, "d"))
    return found


def literal(value: mpf, precision: int) -> str:
    texts = (f"{float(value):.{digits}e}" for digits in range(17))
    return next(text for text in texts if rounded(mpf(text), precision) == value)


def declare(name: str, what: str, single: list[mpf], double: list[mpf]) -> None:
    singles, doubles = (", ".join(literal(c, p) for c in cs) for cs, p in [(single, SINGLE), (double, DOUBLE)])
    print(f"\n/// {what}\npub const {name}: Terms = Terms {{ single: &[{singles}], double: &[{doubles}] }};")


def odd(name: str, function: Callable[[mpf], mpf], end: float, label: str = "", tolerance: float = 0.25) -> Fit:
    what = f"`({name}(x) - x) / x³` in `x²`, for `|x| <= {end}`."
    rest: Callable[[mpf], mpf] = lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z
    return Fit(label or name.upper(), what, (0, end**2), rest, lambda z: z / (1 + z * rest(z)), tolerance)


def atanh_ratio(z: mpf) -> mpf:
    return mp.atanh(mp.sqrt(z)) / mp.sqrt(z)


def scaled_erfc(t: mpf) -> mpf:
    x = 3 * (1 + t) / (1 - t)
    return (x + 0.5) * mp.exp(x * x) * mp.erfc(x)


ONLY_SINGLE = (SINGLE, 0)
FITS = [
    Fit("EXP", "`(eˣ - 1 - x) / x²`, for `|x| <= 0.347`.", (-0.347, 0.347),
        lambda x: (mp.expm1(x) - x) / x**2, lambda x: x * x / mp.expm1(x), 0.4),
    Fit("LN", "`(2 atanh(s) - 2s) / s³` in `s²`, for `|s| <= 0.1716`.", (0, 0.1716**2),
        lambda z: 2 * (atanh_ratio(z) - 1) / z, lambda z: z / 2),
    Fit("LONG_LN", "`(2 atanh(s) - 2s - 2s³/3) / s⁵` in `s²`, for `|s| <= 0.1716`.", (0, 0.1716**2),
        lambda z: 2 * (atanh_ratio(z) - 1 - z / 3) / z**2, lambda z: z * z / 2, 0.001),
    odd("sin", mp.sin, 0.8),
    Fit("COS", "`(cos(x) - 1) / x²` in `x²`, for `|x| <= 0.8`.", (0, 0.64),
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, lambda z: z / mp.cos(mp.sqrt(z))),
    odd("asin", mp.asin, 0.5),
    odd("atan", mp.atan, 1, tolerance=0.4),
    odd("sinh", mp.sinh, 1),
    odd("tanh", mp.tanh, 0.625),
    Fit("ERF", "`erf(x) / x - 1` in `x²`, for `|x| <= 1`.", (0, 1),
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, lambda z: mpf(1)),
    Fit("ERFC", "`(x + ½) exp(x²) erfc(x)` in `(x - 3) / (x + 3)`, for `0.5 <= x <= 28`.", (-5 / 7, 25 / 31),
        scaled_erfc, lambda t: 1 / scaled_erfc(t), 0.5),
    Fit("INVERSE_CBRT", "`1 / cbrt(1 + x)` to 15 bits, for `√½ <= 1 + x <= √2`.", (-0.293, 0.4143),
        lambda x: 1 / mp.cbrt(1 + x), lambda x: mp.cbrt(1 + x), 2**9, (SINGLE, SINGLE)),
    Fit("FAST_EXP2", "`(2ˣ - 1) / x`, for `0 <= x <= 1`.", (0, 1),
        lambda x: (2**x - 1) / x, lambda x: x / 2**x, 3, ONLY_SINGLE),
    Fit("FAST_LOG2", "`log2(1 + x) / x`, for `√½ <= 1 + x <= √2`.", (-0.293, 0.4143),
        lambda x: mp.log(1 + x, 2) / x, lambda x: x, 8, ONLY_SINGLE),
    Fit("FAST_SIN", "`(sin(x) - x) / x³` in `x²`, for `|x| <= 1.6`.", (0, 2.56),
        lambda z: (mp.sinc(mp.sqrt(z)) - 1) / z, lambda z: z**1.5, 2, ONLY_SINGLE),
]
CONSTANTS = [
    ("HALF_PI", "π / 2", mp.pi / 2, 3),
    ("LN_2", "ln(2)", mp.ln(2), 2),
    ("LOG2_E", "log2(e)", 1 / mp.ln(2), 2),
    ("LOG10_2", "log10(2)", mp.log10(2), 2),
    ("LOG10_E", "log10(e)", 1 / mp.ln(10), 2),
    ("TWO_THIRDS", "2 / 3", mpf(2) / 3, 2),
]

print("//! What `fit.py` prints. A polynomial starts with its constant term.\n")
print('#![allow(clippy::approx_constant, reason = "each is rounded as its use needs")]\n\nuse super::floats::Terms;')
for fit in FITS:
    single, double = (coefficients(fit, precision) if precision else [] for precision in fit.precisions)
    declare(fit.name, fit.what, single, double)
for name, what, value, count in CONSTANTS:
    declare(name, f"`{what}`, as a sum of positive parts.", parts(value, SINGLE, count), parts(value, DOUBLE, count))

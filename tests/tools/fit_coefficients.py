"""Write gpu/math/coefficients.h to standard output. Needs mpmath.

python3 tests/tools/fit_coefficients.py | clang-format > gpu/math/coefficients.h
"""

import mpmath as mp

mp.mp.dps = 60


def mills(z):
    return mp.ncdf(-z) / mp.npdf(z)


def mills_over_u(y):
    u = (1 - y) / 2
    return mills(5 / u - 6) / u if u else mp.mpf(1) / 5


def least_squares(points, terms):
    """The polynomial through (x, y) points, highest power first."""
    powers = mp.matrix([[x**k for k in reversed(range(terms))] for x, _ in points])
    return list(mp.qr_solve(powers, mp.matrix([y for _, y in points]))[0])


def bachelier_point(a):
    """At unit deviation and a distance of a from the money."""
    time_value = mp.npdf(a) * (1 - a * mills(a))
    straddle = 2 * time_value + a
    root = mp.sqrt(2 * a / straddle / mp.log(1 + a / time_value))
    return root, 1 / (straddle * root)


def quantile_point(z):
    w = mp.sqrt(-2 * mp.log(mp.ncdf(-z)))
    return 1 / w, z - w


def define(name, comment, coefficients, kind="GK_POLYNOMIAL", form="{!r}"):
    numbers = ", ".join(form.format(float(c)) for c in coefficients)
    print(f"/* {comment} */\n{kind} {name}[] = {{{numbers}}};\n")


def define_single(name, comment, coefficients):
    define(name, comment, coefficients, "GK_TABLE", "{:#.9g}F")


def main():
    near_and_far = mp.linspace(0.01, 6, 300) + mp.linspace(6, 37, 100)
    print("/* Polynomials, highest power first. Made by tests/tools/fit_coefficients.py. */")
    print("#ifndef GK_MATH_COEFFICIENTS_H\n#define GK_MATH_COEFFICIENTS_H\n")
    print('#include "gpu/math/real.h"\n')
    define(
        "gk_exp_polynomial",
        "(exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2.",
        mp.chebyfit(lambda r: mp.hyp1f1(1, 3, r) / 2, [-0.35, 0.35], 11),
    )
    define_single(
        "gk_expf_polynomial",
        "(exp(r) - 1) / r for |r| <= ln(2) / 2.",
        mp.chebyfit(lambda r: mp.hyp1f1(1, 2, r), [-0.35, 0.35], 6),
    )
    define(
        "gk_log_polynomial",
        "(2 atanh(f) - 2 f) / f^3 in f^2, for |f| <= 0.1716.",
        mp.chebyfit(lambda g: 2 * mp.hyp2f1(1, 1.5, 2.5, g) / 3, [0, 0.0295], 7),
    )
    define(
        "gk_mills_polynomial",
        "R(z) / u in 1 - 2u, where R is Mills' ratio and u = 5 / (z + 6), for z >= -1.",
        mp.chebyfit(mills_over_u, [-1, 1], 27),
    )
    define_single(
        "gk_millsf_polynomial",
        "R(z) / u in u = 1 / (z + 4), for z from 0 to 7. At 10 it is within 1e-4 of itself.",
        mp.chebyfit(lambda u: mills(1 / u - 4) / u, [1 / 11, 1 / 4], 7),
    )
    define(
        "gk_bachelier_guess",
        "deviation / (straddle r) in r, as gk_guess_normal defines them.",
        least_squares([bachelier_point(a) for a in near_and_far], 5),
    )
    define(
        "gk_quantile_guess",
        "z - w in 1 / w, where the normal tail beyond z is exp(-w^2 / 2).",
        least_squares([quantile_point(z) for z in near_and_far], 5),
    )
    print("#endif")


if __name__ == "__main__":
    main()

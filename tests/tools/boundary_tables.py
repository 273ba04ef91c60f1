"""Write gpu/math/boundary_tables.h to standard output. Needs mpmath.

python3 tests/tools/boundary_tables.py | clang-format > gpu/math/boundary_tables.h
"""

import mpmath as mp

mp.mp.dps = 40

NODES, POINTS, PREMIUM_POINTS = 8, 8, 32


def gauss_legendre(count):
    """Pairs of place and weight on [0, 1]."""
    pairs = []
    for i in range(count):
        guess = mp.cos(mp.pi * (i + 0.75) / (count + 0.5))
        x = mp.findroot(lambda x: mp.legendre(count, x), guess, solver="newton")
        pairs.append(((1 - x) / 2, (1 - x * x) / (count * mp.legendre(count - 1, x)) ** 2))
    return pairs


def braces(value):
    if isinstance(value, list):
        return "{" + ", ".join(braces(item) for item in value) + "}"
    return f"{float(value):#.9g}F"


def table(name, comment, value, kind="GK_TABLE"):
    print(f"/* {comment} */\n{kind} {name} = {braces(value)};\n")


def main():
    # Chebyshev's points, less the two at expiry's end, where little depends on the boundary.
    nodes = [(1 - mp.cos(mp.pi * (i + 2) / (NODES + 1))) / 2 for i in range(NODES)]
    powers = mp.matrix([[z ** (NODES - k) for k in range(NODES)] for z in nodes]) ** -1
    angles = [(mp.pi / 2 * x, weight) for x, weight in gauss_legendre(POINTS)]

    def shares(z):
        return [sum(powers[k, j] * z ** (NODES - k) for k in range(NODES)) for j in range(NODES)]

    print("/* The nodes and quadratures of boundary.h and premium.h. Made by")
    print(" * tests/tools/boundary_tables.py. */")
    print("#ifndef GK_MATH_BOUNDARY_TABLES_H\n#define GK_MATH_BOUNDARY_TABLES_H\n")
    print('#include "gpu/math/real.h"\n')
    print(f"enum {{ GK_NODES = {NODES}, GK_POINTS = {POINTS},")
    print(f"GK_PREMIUM_POINTS = {PREMIUM_POINTS} }};\n")
    table("gk_node_places[GK_NODES]", "(time left / horizon)^(1/4).", nodes)
    table(
        "gk_point_rules[GK_POINTS][3]",
        "For integrals over t / time left = y^2: y, 1 / y, and the weight of 2 dy.",
        [[mp.sin(a), 1 / mp.sin(a), weight * mp.pi * mp.cos(a)] for a, weight in angles],
    )
    table(
        "gk_point_shares[GK_NODES][GK_POINTS][GK_NODES]",
        "At each point of each node's integral, what each node adds to the polynomial.",
        [[shares(z * mp.sqrt(mp.cos(a))) for a, _ in angles] for z in nodes],
        "GK_LARGE_TABLE",
    )
    table(
        "gk_premium_rules[GK_PREMIUM_POINTS][2]",
        "For integrals over u^2 from 0 to 1: u^2, and twice its weight.",
        [[u * u, 4 * u * weight] for u, weight in gauss_legendre(PREMIUM_POINTS)],
    )
    print("#endif")


if __name__ == "__main__":
    main()

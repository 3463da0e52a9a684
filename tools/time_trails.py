"""Time the two-round trail searches, beside z3 on the same clauses. It prints Markdown."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from itertools import count, product

import z3
from tabulate import tabulate

from salsalab.analysis import Variant, best_trail
from salsalab.analysis.symmetry import shifts
from salsalab.analysis.trails.clauses import Model, at_most
from salsalab.analysis.trails.question import Kind, Question

MOST = 8  # z3 is told that the answer is no larger, which saves it clauses


def by_z3(variant: Variant, kind: Kind, own_counter: bool) -> int:
    """The least weight, on z3's SAT core. It can count with our clauses, or in its own way."""
    model = Model(Question(variant, kind))
    model.break_symmetry(shifts(variant.design)[1:])
    weight = [] if own_counter else model.weigh(MOST)[0]
    lines = [" ".join(map(str, [*clause, 0])) for clause in model.clauses]
    solver = z3.SolverFor("QF_FD")
    solver.set(ctrl_c=False)  # or it would answer "unknown", and we would go on
    solver.from_string("\n".join([f"p cnf {model.new()} {len(lines)}", *lines, ""]))
    tosses = [z3.Bool(toss) for step in model.tosses for each in step for toss in each]

    def is_met(most: int) -> bool:
        if own_counter:
            solver.add(z3.Implies(wanted := z3.FreshBool(), z3.AtMost(*tosses, most)))
            return solver.check(wanted) == z3.sat
        return solver.check(*(z3.Not(z3.Bool(-each)) for each in at_most(weight, most))) == z3.sat

    return next(filter(is_met, count()))


def by_us(variant: Variant, kind: Kind) -> int:
    return best_trail(variant, kind).lower_bound


def median_time(search: Callable[[], int], weight: int) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        assert search() == weight
        times.append(time.perf_counter() - start)
    return statistics.median(times)


rows = []
searches = by_us, partial(by_z3, own_counter=False), partial(by_z3, own_counter=True)
for variant, kind in product([Variant("salsa", 2), Variant("chacha", 2)], Kind.__args__):
    weight = best_trail(variant, kind).weight
    times = [median_time(partial(search, variant, kind), weight) for search in searches]
    rows.append([f"{variant}, {kind}", weight, *times])
heads = ["Search", "Weight", "`best_trail`", "z3, our counter", "z3, its own counter"]
print(tabulate(rows, heads, "github", floatfmt=".2f"))

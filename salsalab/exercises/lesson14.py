"""Checkers for lesson 14, The price of an attack."""

import math
from collections.abc import Callable
from typing import Any

from salsalab.analysis import correlation, linear_correlation
from salsalab.exercises.answers import one_number, several, whole_number, whole_numbers
from salsalab.exercises.checker import checker, compare, expect, within
from salsalab.spec import Variant


@checker
def two_bits(u: Any, v: Any) -> str:
    w, masks = 0b11 << 19, (whole_number(u), whole_number(v))
    expect(
        all(0 <= mask < 2**32 for mask in masks) and not {19, 20} & set(masks),
        "A mask is a 32-bit word with a 1 for each bit that it reads, such as 1 << 20 for bit 20.",
    )
    expect(
        all(mask.bit_length() == w.bit_length() for mask in masks),
        "Bit 20 of the sum contains bit 20 of both operands and no higher bit. So must your masks.",
    )
    found = linear_correlation(*masks, w)
    expect(found, "The correlation is 0: a fair coin is left over. Look at w = 6 in the table.")
    expect(
        abs(found) == 0.5,
        f"That has correlation {found:g}, so you have paid for more than one carry. "
        "Could the carry into bit 19 stand in for the carry into bit 20?",
    )
    return f"The correlation is {found:+g}: two bits for the price of one."


@checker
def fifth_round(mask: Any, predicted: Any) -> str:
    shape = "Give the mask as a list of (word, bit) pairs, like those from a trail's `bits`."
    bits = [whole_numbers(pair, 2, shape) for pair in several(mask, None, shape)]
    expect(bits and all(0 <= word < 16 and 0 <= bit < 32 for word, bit in bits), shape)
    expect(len(set(bits)) == len(bits), "A bit that is listed twice cancels itself.")
    expect(bits != [(1, 14)], "That is where the trail begins. Its last state is `bits(-1)`.")
    expect(
        {word for word, _ in bits} <= {5, 9, 13, 1},
        "Round 5 keeps word 1 in its column. Does your trail run from round 4 to round 5?",
    )
    expect((1, 14) in bits, "The round xors something into word 1, so its new bit 14 is needed.")
    ends = [(1, 14)], [(word, bit) for word, bit in bits]
    size = abs(correlation(Variant("salsa", 5), *ends, samples=2**16, start=4).value)
    expect(
        size > 0.45,
        f"That mask's correlation has a size of about {size:.1f}, and 0.5 is possible. "
        "Which bit of the sum does the rotation by 13 move to position 14?",
    )
    before = 0.131
    mistakes = [
        (before, "That is the bias after four rounds. This round is not free."),
        (before / 2, "Both states of a pair go through the approximation."),
        (-before / 2, "Both states of a pair go through the approximation."),
        (-before / 4, "A square is positive, whatever the sign of the correlation."),
        (before / 16, "Square the correlation only once."),
    ]
    hint = "The mask is right. Now multiply 0.131 by the square of its correlation."
    compare(one_number(predicted), before / 4, mistakes, hint, within(0.1))
    return "Now measure it, with `analysis.bias` on five rounds."


@checker
def whole_time(function: Callable[[int, float, int], Any]) -> str:
    in_full = "Keep the formula's two terms as they are. It pays in full for"
    # In the first case the last search is nearly all of the time, so it shows how that is counted.
    is_average = within(distance=0.06)(one_number(function(200, 0.01, 180)), 199)
    for neutral, bias, alpha in [(200, 0.01, 180), (140, 0.002, 112), (36, 0.0002, 8), (0, 0.5, 1)]:
        pairs = ((math.sqrt(alpha * math.log(4)) + 3 * math.sqrt(1 - bias**2)) / bias) ** 2
        tests, alarms = 2 ** (256 - neutral) * pairs, 2 ** (256 - alpha)
        last = 2 ** (neutral - 1 if is_average else neutral)
        got, total = one_number(function(neutral, bias, alpha)), tests + alarms + last
        expect(got < 1e6, "Return the logarithm of the time, to base 2.")
        mistakes = [
            (math.log2(tests + alarms), "That is the old formula. What follows the right guess?"),
            (math.log2((tests + alarms) * last), "The right guess comes once. Add its search."),
            (math.log2(tests * alarms * last), "Add the times, and not their logarithms."),
            (math.log(total), "That is the natural logarithm. Use base 2."),
            (math.log2(tests + last), "The false alarms still have to be searched."),
            (math.log2(max(tests, alarms, last)), "That is the largest term. Add all three."),
            (math.log2((tests + alarms) / 2 + last), f"{in_full} every guess and false alarm."),
            (math.log2(tests + alarms / 2 + last), f"{in_full} a false alarm, which holds no key."),
        ]
        hint = f"For {neutral=}, {bias=}, {alpha=} it is {math.log2(total):.2f}, not {got:.2f}."
        compare(got, math.log2(total), mistakes, hint, within(distance=0.06))
    average = (
        "You count the average search, `2**(n-1)`. The lesson counts the longest, `2**n`, "
        "as it does for the guesses. "
    )
    return f"{average * is_average}Beyond a certain number, more neutral bits slow this attack."

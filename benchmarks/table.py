"""Prints the rows of the table in docs/performance.md."""

import statistics


def figure(number, unit):
    """Three significant digits, but never an exponent."""
    digits = f"{number:#.3g}" if 0 < number < 99.95 else f"{number:,.0f}"
    return f"{digits} {unit}".strip()


def row(*cells):
    print(f"| {' | '.join([*cells, '', '', '', ''][:5])} |", flush=True)


def heading(text):
    row(f"**{text}**")


def alone(work, number, unit):
    row(work, figure(number, unit))


def compare(work, peer, unit, pairs):
    """Each pair has knobs' figure and the peer's, measured back to back."""
    ours, theirs = (figure(statistics.median(side), unit) for side in zip(*pairs))
    ratio = statistics.median(a / b for a, b in pairs)
    row(work, ours, peer, theirs, f"{ratio:.3f}" if ratio < 0.2 else f"{ratio:.2f}")


def in_turns(rounds, ours, theirs):
    """Calls each in turn, so that drift affects both alike."""
    return [(ours(), theirs()) for _ in range(rounds)]

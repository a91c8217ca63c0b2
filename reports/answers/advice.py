"""The answer to a comparison: what to try, and what that costs."""

from reports.answers.mends import reading, trying
from reports.answers.verdicts import BREAKS, Verdict, aim_of, progress_of, verdicts_of
from reports.naming import changes_of
from reports.parts import Finding, Section, Table
from reports.run import Run
from reports.words import before_and_after, count

ASKED = 270  # its weight, where the variants are the question


def _easier_or_harder(run: Run, verdicts: list[Verdict]) -> list[tuple[str, str]]:
    """Against the game, advice for each way in which a variant moves the result, with its price."""
    found: dict[str, tuple[str, str]] = {}
    for own in sorted(verdicts, key=lambda x: (-max(0, progress_of(run, x.variant)[0]), sum(c.size for c in x.costs))):
        if own.difficulty:
            way, row = own.difficulty
            figures = "goes from {} to {}".format(*before_and_after(row))
            found.setdefault(
                way, (f"To make it {way}, try {run.quoted(own.variant)}: {row.label} {figures}", own.price())
            )
    return list(found.values())


def _with_ties(run: Run, verdicts: list[Verdict], note: str) -> str:
    """The best may be so only by luck."""
    tied = [own.variant for own in verdicts[1:] if own.ties_with(verdicts[0])]
    rivals = run.quoted(tied[0]) if len(tied) == 1 else count(len(tied), "other")
    return f"{note} {rivals} may be just as good.".strip() if tied else note


def _answer(run: Run, verdicts: list[Verdict]) -> Finding:
    best, tried, aim = verdicts[0], len(verdicts), run.kept(aim_of)
    (progress, row), text, notes = progress_of(run, best.variant), best.sentence(), best.notes()
    if not run.mend and (ways := _easier_or_harder(run, verdicts)):
        text, notes = ways[0][0], ["\n".join([ways[0][1], *(f"{advice}. {price}" for advice, price in ways[1:])])]
    elif aim and progress > 0:
        before, after = before_and_after(row)
        text = f"{run.quoted(best.variant)} takes {row.label} from {before} to {after}"
        text, notes = f"{aim[1]}: {text}" if tried > 1 else text, [_with_ties(run, verdicts, best.price(row.metric))]
    elif run.mend:
        label = own.label if (own := run.metric(run.mend)) else run.mend
        text = f"Of {count(tried, 'change')}, none clearly mends {label}"
        notes = ["Try more games, larger changes or pakli tune."]
    elif best.is_advisable:
        text, notes = best.sentence(tried), [_with_ties(run, verdicts, notes[0]), *notes[1:]]
    elif tried > 1:
        text, notes = "No change clearly helps", [f"{text}. {notes[0]}".strip(), *notes[1:]]
    about, is_broken = "".join(own.aspect.metric for own in best.gains[:1]), best.kind == BREAKS
    step = reading(run, run.grave(best.variant)[0], "To read one") if is_broken else trying(run, best.variant)
    return Finding(text, None, ASKED * run.compares, notes=notes, about=about, alarm=is_broken, step=step)


def section(run: Run) -> Section | None:
    if not (verdicts := run.kept(verdicts_of)):
        return None
    rows = []
    for own in verdicts:
        typed = ", ".join(f"{key} = {value}" for key, value in changes_of(run.manifest, own.variant).items())
        rows.append((" ".join([f"{own.sentence()}.", *filter(None, own.notes())]), typed))
    table = Table("Verdicts", ["Verdict", "Settings"], rows)
    return Section("verdicts", "Each change in words", [_answer(run, verdicts)], tables=[table])

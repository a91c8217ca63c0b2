from pathlib import Path

import pytest

import pakli
from tests.support import EXAMPLES, line_of, row, run, write

PIRATES = (EXAMPLES / "pirates.py").read_text()


def test_the_tutorial_is_short_passes_its_check_and_gets_every_study():
    assert len(PIRATES.splitlines()) < 100
    assert "Pirates passed" in pakli.check(EXAMPLES / "pirates.py")
    result = run(EXAMPLES / "pirates.py", games=2000, studies=["cards", "tournament", "assumptions"], report=True)
    assert row(result.cards, card="chest", method="swapped").verdict == "helps"
    assert {"ladder", "assumptions", "deck_changes"} <= set(result.tables)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("    put(table.played, card)\n", "", r"when seat 1 plays \w+, cards are not conserved \(lost: \w+"),
        ("table.loot[seat] += 1\n", "table.loot[seat - 1] += 1\n", "my.py, line {line}: .*IndexError"),
        (
            "table.loot[seat] += 1\n",
            "table.lot[seat] += 1\n",
            "my.py, line {line}: cannot be compiled: there is no field 'lot'",
        ),
        ("low=1, high=50", "low=1", "my.py, line {line}: rule 'target' needs its range"),
    ],
)
def test_a_slip_in_a_game_is_caught_before_its_first_run(right, wrong, message):
    write("my.py", PIRATES.replace(right, wrong))
    with pytest.raises(pakli.PakliError, match=message.format(line=line_of(PIRATES, right))):
        run("my.py")
    assert not Path("runs").exists()

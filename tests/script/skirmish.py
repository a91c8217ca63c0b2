"""A small game with marks: hit a goblin, which dies if it was wounded, and then find the card that a hint is about."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Unit(Card):
    prize = Trait(False, "finding it scores")
    wounds, told, mood = 0, False, None


class Captain(Player):
    hand = Zone(seen_by="others", starts_with=lambda card: card.kind == "token")
    row = Zone(starts_with=lambda card: card.kind == "goblin")


class Skirmish(Script):
    peeks = Rule(False, "the prize's place is noted in the open, which gives it away", source="assumed")
    cards = [Unit("goblin", 4), Unit("gem", 2, kind="token", prize=True), Unit("rock", 6, kind="token")]
    last, noted = None, 0

    def play(self):
        me, you = self.seats
        for player in self.seats:
            hurt = player.row.random()
            hurt.wounds, hurt.mood = 1, "angry"
        self.last = me.play("hit", [*me.row, *you.row])
        self.count("killed", self.last.wounds and self.last.owner == you)
        if self.peeks:
            self.noted = me.hand.top.prize
            me.decide("ready")
        for card in me.hand:
            card.told = self.announce(card.prize) == 1
        found = me.point("find", me.hand).prize
        self.count("found", found)
        self.finish("over", me if found and self.last.wounds and self.last.owner == you else you)

    def score(self, player):
        return 0

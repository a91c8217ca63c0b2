"""Goofspiel: a prize is turned up, everyone bids a card at once, and the highest bid takes it. A tie takes nothing."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Number(Card):
    value = Trait(1, "its strength as a bid, or its points as a prize")


class Bidder(Player):
    hand = Zone(
        ordered=False, starts_with=lambda card: card.kind == "bid"
    )  # every bid is shown, so a hand is no secret
    won = Zone()


class Goofspiel(Script):
    players = Rule(2, "players at the table", low=2, high=6)
    highest = Rule(13, "the cards go from 1 to this", low=2, high=20)
    prizes = Zone(seen_by="nobody")
    prize = Zone()
    spent = Zone()

    def cards(self):
        values = range(1, self.highest + 1)
        bids = [Number(f"bid {value}", self.players, kind="bid", value=value) for value in values]
        return bids + [Number(f"prize {value}", kind="prize", value=value) for value in values]

    def play(self):
        while self.prizes and all(player.hand for player in self.seats):
            self.prizes.deal(1, self.prize)
            bids = self.all_play("bid", lambda player: player.hand)
            best = max(bid.value for bid in bids)
            winners = [player for player in self.seats if bids[player].value == best]
            winner = winners[0] if len(winners) == 1 else None
            self.prize.move_all(winner.won if winner else self.spent)
            for bid in bids:
                bid.move(self.spent)
            self.end_round(winner)

    def score(self, player):
        return sum(card.value for card in player.won)

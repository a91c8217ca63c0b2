"""Auction: everyone bids a card in secret, and the highest bid that nobody matched takes the prize."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Lot(Card):
    power = Trait(0, "its strength as a bid")
    points = Trait(0, "what it is worth as a prize")
    peeks = Trait(False, "when you bid it, you look at a rival's hand")


class Bidder(Player):
    hand = Zone(seen_by="owner")
    won = Zone()


class Auction(Script):
    players = Rule(3, "players at the table", low=2, high=4)
    hand_size = Rule(5, "cards in a hand, and so rounds in a game", low=1, high=6)
    cards = [
        Lot("spy", copies=6, power=1, points=1, peeks=True),
        Lot("farmer", copies=8, power=2, points=1),
        Lot("knight", copies=7, power=3, points=2),
        Lot("queen", copies=5, power=4, points=3),
        Lot("dragon", copies=4, power=5, points=5),
    ]
    deck = Zone(seen_by="nobody")
    prize = Zone()
    spent = Zone()

    def play(self):
        for player in self.seats:
            self.deck.deal(self.hand_size, player.hand)
        for _ in range(self.hand_size):
            self.deck.deal(1, self.prize)
            bids = self.all_play("bid", lambda player: player.hand)
            for bid in bids:
                bid.move(self.spent)
            for player in self.seats:
                if bids[player].peeks:
                    player.choose("rival", player.others).hand.show(player)
            powers = [bid.power for bid in bids]
            alone = [player for player in self.seats if powers.count(powers[player]) == 1]
            winner = max(alone, key=lambda player: powers[player], default=None)
            if winner:
                self.prize.move_all(winner.won)
            else:
                self.count("prize_stays")
            self.end_round(winner)

    def score(self, player):
        return sum(card.points for card in player.won)

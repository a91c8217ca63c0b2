"""Euchre, one deal: two pairs bid to name trumps, and the makers need three tricks of five."""

from pakli.script import Player, Rule, Script, Zone, standard_deck

SUITS = ("clubs", "diamonds", "hearts", "spades")
SAME_COLOUR = {"clubs": "spades", "spades": "clubs", "diamonds": "hearts", "hearts": "diamonds"}
JACK = 11


class Partner(Player):
    hand = Zone(seen_by="owner")
    tricks, points = 0, 0


class Euchre(Script):
    players, sides, best_score = 4, [[0, 2], [1, 3]], "highest"
    cards = standard_deck(ranks=range(9, 15))
    stick_the_dealer = Rule(True, "the dealer must name trumps if all the others pass twice")
    endings = {"made": "the makers took three or four tricks", "march": "they took all five", "euchred": "they failed"}
    rare = ["passed"]
    stock, turned, trick, played = Zone(seen_by="nobody"), Zone(), Zone(), Zone()
    trumps, maker, sitting_out = None, None, None

    def play(self):
        dealer = self.pick(self.seats)
        for player in self.seats:
            self.stock.deal(5, player.hand)
        self.stock.deal(1, self.turned)
        self.bid(dealer)
        if self.maker.decide("alone"):
            self.sitting_out = self.maker.left.left
        leader = dealer.left
        for _ in range(5):
            leader = self.play_trick(leader)
            leader.tricks += 1
            self.end_round(leader)
        taken = self.maker.tricks + self.maker.left.left.tricks
        points = -2 if taken < 3 else 1 if taken < 5 else 4 if self.sitting_out else 2
        for player in self.seats:
            player.points = points if player.side == self.maker.side else -points
        self.finish("euchred" if taken < 3 else "made" if taken < 5 else "march")

    def bid(self, dealer):
        offered = self.turned.top
        for player in self.starting_with(dealer.left):
            if player.decide("order_up", about=offered):
                self.trumps, self.maker = offered.suit, player
                dealer.choose("discard", dealer.hand).move(self.stock)
                offered.move(dealer.hand)
                return
        for player in self.starting_with(dealer.left):
            stuck = player == dealer and self.stick_the_dealer
            suits = [suit for suit in SUITS if suit != offered.suit]
            if suit := player.choose("trumps", suits, or_else=None if stuck else "pass"):
                self.trumps, self.maker = suit, player
                return
        self.finish("passed")

    def suit_of(self, card):
        """The other jack of the trumps' colour is a trump."""
        return self.trumps if (card.rank, card.suit) == (JACK, SAME_COLOUR[self.trumps]) else card.suit

    def strength(self, card, led):
        if self.suit_of(card) != self.trumps:
            return card.rank if card.suit == led else 0
        return 20 + card.rank if card.rank != JACK else 40 + (card.suit == self.trumps)

    def play_trick(self, leader):
        led, best, winner = None, 0, None
        for player in self.starting_with(leader):
            if player != self.sitting_out:
                following = [card for card in player.hand if self.suit_of(card) == led] if led else []
                card = player.play("card", following) if following else player.play("card", player.hand)
                card.move(self.trick)
                led = led or self.suit_of(card)
                if (strength := self.strength(card, led)) > best:
                    best, winner = strength, player
        self.trick.move_all(self.played)
        return winner

    def score(self, player):
        return player.points

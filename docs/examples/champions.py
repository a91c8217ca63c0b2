"""Champions, with roles. In turn, play a card to hurt the other champion, and draw. Each role has a knack of its own.
Whoever first brings the other's health to nothing wins."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone


class Attack(Card):
    force = Trait(1, "the health that it takes")


class Champion(Player):
    hand = Zone(seen_by="owner")
    health = 0

    def hit(self, rival, card):
        damage = card.force
        if card.kind == "arrow" and self.role == "archer":
            damage += 1
        if card.kind == "arrow" and rival.role == "knight":
            damage -= 1
        if card.kind == "spell" and self.role == "witch":
            damage += 2
        rival.health -= damage


class Champions(Script):
    health = Rule(14, "health at the start", low=5, high=30)
    giant_extra = Rule(6, "the giant's further health", low=0, high=10)
    roles = {
        "knight": "has armour that takes 1 from each arrow",
        "archer": "hits 1 harder with each arrow",
        "witch": "hits 2 harder with each spell",
        "giant": "has more health",
    }
    cards = [Attack("sword", 14, force=3), Attack("arrow", 16, force=2), Attack("spell", 10, force=1)]
    endings = {"fallen": "a champion fell", "no_cards": "the cards ran out"}
    rare = ["no_cards"]
    standing_unit = "health"
    deck = Zone(seen_by="nobody")
    played = Zone()

    def play(self):
        for player in self.seats:
            player.health = self.health
            if player.role == "giant":
                player.health += self.giant_extra
            self.deck.deal(3, player.hand)
        player, rival = self.seats[0], self.seats[1]
        while player.hand:
            card = player.play("attack", player.hand)
            card.move(self.played)
            player.hit(rival, card)
            if rival.health <= 0:
                self.finish("fallen", player)
            if self.deck:
                self.deck.deal(1, player.hand)
            player, rival = rival, player
        self.finish("no_cards")

    def score(self, player):
        return player.health

"""Kutyavilág ("Dog World"): each round, the strongest pack of dogs takes a reward."""

from pakli.script import Card, Player, Rule, Script, Trait, Zone

ACTIONS = {"leash": 6, "sniff": 6, "bark": 6, "whistle": 4, "howl": 4, "cat": 2}
REWARDS = {"bowl": 7, "ball": 5, "bone": 3}


def read_breeds(breeds):
    if not (isinstance(breeds, list) and all(isinstance(b, list) and b and set(b) <= {1, 2, 3} for b in breeds)):
        raise ValueError("write each breed as a list of its cards' paws, such as [[1, 1, 2], [3, 3, 3]].")
    return breeds


class DogCard(Card):
    paws = Trait(0, "a card with paws is a dog", high=9)
    breed = Trait(0, "with 0, a dog is a breed of its own", high=180, inherited=False)
    action = Trait("none", "what it does", choices=("none", "leash", "sniff", "bark", "whistle", "cat"))
    draws = Trait(0, "cards that you draw, after the action", high=6)
    free = Trait(False, "it does not use up your go: you play another card at once")
    leashed = False


class Owner(Player):
    hand = Zone("owner")
    row = Zone(holds=lambda card: card.paws)
    points, laid_down, playing = 0, 0, True

    def loose_dogs(self):
        return [dog for dog in self.row if not dog.leashed]


class Kutyavilag(Script):
    title = "Kutyavilág"
    players = Rule(4, "players at the table", source="assumed", low=2, high=6)
    target = Rule(10, "this many reward points or more wins", low=1)
    head_start = Rule(0, "points that seat 1, the youngest, begins with", source="house", high=99)
    hand_size = Rule(6, "cards dealt, refilled to and redrawn", low=1, high=12)
    plays_per_round = Rule(4, "turns each player gets in a round", low=1, high=8)
    face_down_per_round = Rule(1, "dogs each player may lay face down in a round", high=8)
    pair_bonus = Rule(1, "bonus for exactly two dogs of a breed", high=20)
    triple_bonus = Rule(3, "bonus for three or more dogs of a breed", high=20)
    howl_draw = Rule(3, "cards drawn by a howl", high=6)
    redraw = Rule(True, "a whole hand may be swapped between rounds")
    deck = {f"dog{paws}": Rule(40 - 10 * paws, f"{paws}-paw dogs", high=60) for paws in (1, 2, 3)}
    deck |= {kind: Rule(copies, f"{kind} cards", high=12) for kind, copies in ACTIONS.items()}
    rewards = {name: Rule(copies, f"{name}s among the rewards", high=20) for name, copies in REWARDS.items()}
    reward_points = {name: Rule(n, f"points that a {name} is worth", high=20) for n, name in enumerate(REWARDS, 1)}
    breed_size = Rule(5, "dogs in a breed", source="assumed", low=3, high=60, readings=(3, 10))
    breed_paws = Rule("same", "the paws of a breed's dogs", source="assumed", choices=("same", "mixed"))
    breeds = Rule(
        None,
        "each breed as the paws of its cards, such as [[1, 1, 2], [3, 3, 3]]",
        source="house",
        parse=read_breeds,
        replaces=("deck.dog1", "deck.dog2", "deck.dog3", "breed_size", "breed_paws"),
    )
    starter = Rule("fixed", "who starts a later round", source="assumed", choices=("fixed", "rotate", "winner"))
    ties = Rule("drop_out", "what becomes of tied packs", choices=("drop_out", "nobody", "share"))
    unclaimed_reward = Rule("discard", "a reward that nobody won", source="assumed", choices=("discard", "carry"))
    self_bark = Rule(False, "a bark may also hit your own dog", source="assumed")
    peek_whistled = Rule(False, "you may look at a face-down dog that you whistled", source="assumed")
    max_rounds = Rule(100, "a game is unfinished after this many rounds", source="house", low=1, high=500)
    endings = {"target": "the target was reached", "rewards_out": "the rewards ran out", "decider": "a tie was decided"}
    pile, discards, leashes = Zone("nobody"), Zone("nobody"), Zone()
    reward = 0

    def cards(self):
        size, groups = self.breed_size, [[paws] * self.deck[f"dog{paws}"] for paws in (1, 2, 3)]
        dogs = [paws for group in groups for paws in group]
        breeds = [group[first : first + size] for group in groups for first in range(0, len(group), size)]
        if self.breed_paws == "mixed":
            count = -(-len(dogs) // size)
            breeds = [dogs[breed::count] for breed in range(count)]
        cards = [DogCard(kind, self.deck[kind], action=kind) for kind in ACTIONS if kind != "howl"]
        cards.append(DogCard("howl", self.deck["howl"], draws=self.howl_draw))
        for breed, own in enumerate(self.breeds or breeds, 1):
            for n in sorted(set(own)):
                cards.append(DogCard(f"dog{n} (breed {breed})", own.count(n), kind=f"dog{n}", paws=n, breed=breed))
        return cards

    def check(self):
        if self.head_start >= self.target:
            return "head_start must be below target. Lower it, or raise target."
        if not any(self.rewards.values()):
            return "there is no reward to play for. Raise rewards.bowl, rewards.ball or rewards.bone."
        if sum(card.copies for card in self.cards()) < self.players * self.hand_size:
            return "the deck is too small for the opening hands. Add cards, or lower players or hand_size."

    def play(self):
        rewards = [self.reward_points[name] for name in REWARDS for _ in range(self.rewards[name])]
        starter, deciding = self.seats[0], False
        starter.points = self.head_start
        for player in self.seats:
            self.draw(player, self.hand_size)
        while True:
            if not deciding:
                self.reward += rewards.pop(self.pick(range(len(rewards))))
            winners = self.play_round(starter)
            if deciding and len(winners) == 1:
                self.finish("decider", winners)
            for winner in winners:
                winner.points += self.reward
            reached = any(player.points >= self.target for player in self.seats)
            if not deciding and (reached or not rewards):
                if len(self.leaders) == 1:
                    self.finish("target" if reached else "rewards_out", self.leaders)
                deciding = True
                for player in self.seats:
                    player.playing = player in self.leaders
            if deciding or winners or self.unclaimed_reward == "discard":
                self.reward = 0
            if self.rounds == self.max_rounds:
                self.finish("unfinished")
            starter = self.next_starter(starter, winners)
            self.renew_hands(starter)

    def in_play(self, first):
        return [player for player in self.starting_with(first) if player.playing]

    def next_starter(self, starter, winners):
        if self.starter == "winner":
            return self.in_play(winners[0] if len(winners) == 1 else starter)[0]
        return self.in_play(starter.left if self.starter == "rotate" else self.seats[0])[0]

    def draw(self, player, count):
        if count > len(self.pile):
            count -= len(self.pile)
            self.pile.move_all(player.hand)
            self.discards.move_all(self.pile)
            self.pile.shuffle()
        self.pile.deal(min(count, len(self.pile)), player.hand)

    def renew_hands(self, starter):
        self.leashes.move_all(self.discards)
        for player in self.seats:
            player.row.move_all(self.discards)
            player.laid_down = 0
        order = self.in_play(starter)
        for player in order:
            self.draw(player, self.hand_size - len(player.hand))
        for player in order:
            if self.redraw and player.decide("redraw"):
                player.hand.move_all(self.discards)
                self.draw(player, self.hand_size)
            while len(player.hand) > self.hand_size:
                player.choose("discard", player.hand).move(self.discards)

    def play_round(self, starter):
        order = self.in_play(starter)
        for _ in range(self.plays_per_round):
            for player in order:
                while player.hand and self.take_turn(player).free:
                    pass
        packs = [self.pack(player) for player in order]
        standing = [pack for pack in packs if self.ties != "drop_out" or packs.count(pack) == 1]
        best = max(standing, default=-1)
        winners = [player for player, pack in zip(order, packs, strict=True) if pack == best]
        if self.ties == "nobody" and len(winners) > 1:
            winners = []
        self.end_round(winners)
        return winners

    def pack(self, player):
        player.row.show()
        total = 0
        for place, dog in enumerate(player.row):
            kin = sum(dog.breed == other.breed > 0 or dog.alike(other) for other in player.row[:place])
            total += dog.paws + (kin == 1) * self.pair_bonus + (kin == 2) * (self.triple_bonus - self.pair_bonus)
        return total

    def take_turn(self, player):
        card = player.play("card", player.hand)
        if card.paws:
            down = player.laid_down < self.face_down_per_round and player.decide("face_down", about=card)
            player.laid_down += down
            card.move(player.row, face_down=down)
            return card
        card.move(self.leashes)
        if not (acted := self.act(player, card)) and not card.draws:
            card.no_effect()
        self.draw(player, card.draws)
        if not (acted and card.action == "leash"):
            card.move(self.discards)
        return card

    def act(self, player, card):
        """Whether the action had a target."""
        rivals = [other for other in player.others if other.playing]
        if card.action == "sniff":
            if holding := [rival for rival in rivals if rival.hand]:
                player.choose("rival", holding, about=card).hand.random().move(player.hand)
            return bool(holding)
        if card.action == "cat":
            scared = [rival.loose_dogs()[-1] for rival in rivals if rival.loose_dogs()]
            for dog in scared:
                self.chase(dog)
            return bool(scared)
        if card.action == "leash":
            rivals = [player]
        elif card.action == "bark" and self.self_bark:
            rivals = [player, *rivals]
        dogs = [dog for owner in rivals for dog in owner.row if not dog.leashed]
        if card.action == "none" or not dogs:
            return False
        dog = player.point("dog", dogs, about=card)
        if card.action == "leash":
            dog.leashed = True
        elif card.action == "bark":
            self.chase(dog)
        else:
            dog.move(player.row, face_down=dog.face_down)
            dog.show(player if self.peek_whistled else None)
        return True

    def chase(self, dog):
        dog.show()
        dog.move(self.discards)

    def score(self, player):
        return player.points

    def progress(self):
        return 100 * max(player.points for player in self.seats) // self.target

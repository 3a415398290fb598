from orchestrator.tinyhold import Bot, View


class RandomOrders(Bot):
    """Gives random orders."""

    every_turns = 8

    def on_turn(self, view: View) -> None:
        random = view.random
        tile = random.randrange(view.width), random.randrange(view.height)
        actors = view.own()
        if not actors:
            return
        actor = random.choice(actors)
        roll = random.random()
        if actor.kind == "building":
            if units := view.rules["buildings"][actor.type]["trains"]:
                view.train(actor, random.choice(units))
        elif actor.type != "pawn":
            view.attack_move(actor, tile if roll < 0.7 else view.nearest_enemy(actor))
        elif roll < 0.1:
            what = random.choice(["barracks", "farm", "tower", "archery", "monastery", "castle"])
            view.build(actor, what, view.find_site(what, actor, 6))
        elif roll < 0.15:
            view.move(actor, tile)
        elif actor.order == "idle":
            view.gather(actor, view.nearest_mine(actor) if roll < 0.6 else view.nearest_tree(actor))

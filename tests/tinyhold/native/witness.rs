//! Logs all that it can see, and gives every order once. test_native.py does the same in Python.
mod tinyhold;
use tinyhold::*;

struct Bot;

impl Bot {
    fn new(v: &View) -> Self {
        let number = |text: String| text.parse().unwrap_or((text == "true") as u8 as f64);
        macro_rules! say { ($($it:expr),*) => {{ $(v.log("said", number(($it).to_string()));)* }} }
        let say_entity = |e: &Entity| {
            say!(e.id, e.uid, e.owner, e.x, e.y, e.hp, e.max_hp, e.amount, e.target_id, e.cooldown);
            say!(e.aim_left, e.mana, e.stalled_ticks, e.carried_gold, e.carried_wood);
            say!(e.build_progress, e.train_progress, e.goal.x, e.goal.y, e.destination.x);
            say!(e.destination.y, e.kind, e.gathering, e.queue[0], e.order as u8, e.phase as u8);
            say!(e.queued, e.walking, e.hidden, e.sweep, e.built);
            say!(e.recovery_left, e.origin.x, e.origin.y, e.size.x, e.size.y);
        };
        v.entities.iter().for_each(say_entity);
        let s = v.status();
        say!(s.seed as u32, s.tick, s.turn, s.slot, s.team, s.width, s.height, s.delay, s.gold);
        say!(s.wood, s.pop, s.pop_cap, s.player_count, s.winner, s.is_over);
        say!(s.players[0].gold, s.players[0].home.y);

        let pawns: Vec<Entity> = v.own(PAWN).copied().collect();
        let foes: Vec<Entity> = v.enemies(UNIT | CASTLE).copied().collect();
        let (pawn, foe, castle) = (&pawns[0], foes.last().unwrap(), v.own(CASTLE).next().unwrap());
        let tree = v.nearest_tree(pawn).unwrap();
        let site = v.find_site(FARM, v.home(), 16.0).unwrap();
        say_entity(&tree);
        for found in [pawns.clone(), foes.clone(), v.allies(ANY).copied().collect(),
                      v.own_near(castle, 9.0, UNIT), v.attackers(foe),
                      v.enemies_near(v.home(), 200.0, ANY), v.trees_near(castle, 20.0)] {
            found.iter().for_each(|e| say!(e.id));
        }
        for found in [v.entity(foe.id), v.entity(1 << 30), v.nearest(&foes, site),
                      v.nearest_by_path(&foes, pawn), v.nearest_enemy(site, BUILDING),
                      v.nearest_mine(pawn)] {
            say!(found.map_or(NONE, |e| e.id));
        }
        v.path(pawn, foe).iter().for_each(|tile| say!(tile.x, tile.y));
        say!(site.x, site.y, v.centre(&foes).unwrap().x, v.distance(pawn, site));
        say!(v.walking_distance(pawn, foe), v.gap(pawn, castle), v.in_range(pawn, foe));
        say!(v.passable(site), v.can_build(FARM, site), v.can_afford(FARM));
        say!(v.in_training(UNIT) as u32, v.damage(ARCHER, WARRIOR), v.worth(0));
        say!(v.rule("units.archer.attack.range"), v.rule("buildings.castle.trains.pawn"));
        say!(v.rule("units.monk.attack.range"), v.parameter("share"));

        let mut fork = v.fork(7);
        fork.view(0).attack_move([foe], castle, true);
        fork.step(200);
        fork.view(0).entities.iter().for_each(|e| say!(e.id, e.x, e.hp));

        say!(v.move_to(&pawns, site), v.attack_move([pawn], foe, false), v.attack([pawn], foe));
        say!(v.follow([pawn], &pawns[1]), v.gather([pawn], &tree), v.repair([pawn], castle));
        say!(v.heal([pawn], foe), v.hold([pawn]), v.stop([pawn]), v.return_resources(&pawns, None));
        say!(v.build([pawn], FARM, site), v.train(castle, PAWN), v.cancel_train(castle, 1));
        say!(v.rally(castle, site), v.clear_rally(castle), v.surrender());
        v.log_text("word", "žába");
        v.line(pawn, site, Some("red"));
        v.circle(castle, 2.5, None);
        v.label(site, "here", Some("#102030"));
        v.mark("now");
        v.every_turns(3);
        Bot
    }

    fn on_turn(&mut self, _: &View) {}
}

// Logs all that it can see, and gives every order once. test_native.py does the same in Python.
#include "tinyhold.hpp"

struct Witness {
  th::View &v;
  void say(auto... values) { (v.log("said", double(values)), ...); }
  void say_ids(const th::Entities &found) { for (auto &e : found) say(e.id); }
  void say_id(std::optional<th::Entity> found) { say(found ? found->id : TH_NONE); }
  void say_entity(const th::Entity &e) {
    say(e.id, e.uid, e.owner, e.x, e.y, e.hp, e.max_hp, e.amount, e.target_id, e.cooldown);
    say(e.aim_left, e.mana, e.stalled_ticks, e.carried_gold, e.carried_wood, e.build_progress);
    say(e.train_progress, e.goal.x, e.goal.y, e.destination.x, e.destination.y, e.type);
    say(e.gathering, e.queue[0], e.order, e.phase, e.queued, e.walking, e.hidden, e.sweep, e.built);
    say(e.recovery_left, e.origin.x, e.origin.y, e.size.x, e.size.y);
  }

  explicit Witness(th::View &view) : v(view) {
    for (auto &e : v.entities) say_entity(e);
    th_status s = v.status();
    say(s.seed, s.tick, s.turn, s.slot, s.team, s.width, s.height, s.delay, s.gold, s.wood, s.pop);
    say(s.pop_cap, s.player_count, s.winner, s.is_over, s.players[0].gold, s.players[0].home.y);

    th::Entities pawns = v.own(TH_PAWN), foes = v.enemies(TH_UNIT | TH_CASTLE);
    th::Entity pawn = pawns[0], foe = foes.back(), castle = v.own(TH_CASTLE)[0];
    th::Entity tree = *v.nearest_tree(pawn);
    th::Tile site = *v.find_site(TH_FARM, v.home());
    say_entity(tree);
    for (auto &found : {pawns, foes, v.allies(), v.own_near(castle, 9, TH_UNIT), v.attackers(foe),
                        v.enemies_near(v.home(), 200), v.trees_near(castle, 20)}) say_ids(found);
    for (auto found : {v.entity(foe.id), v.entity(1 << 30), v.nearest(foes, site),
                       v.nearest_by_path(foes, pawn), v.nearest_enemy(site, TH_BUILDING),
                       v.nearest_mine(pawn)}) say_id(found);
    for (th::Tile tile : v.path(pawn, foe)) say(tile.x, tile.y);
    say(site.x, site.y, v.centre(foes)->x, v.distance(pawn, site), v.walking_distance(pawn, foe));
    say(v.gap(pawn, castle), v.in_range(pawn, foe), v.passable(site), v.can_build(TH_FARM, site));
    say(v.can_afford(TH_FARM), v.in_training(), v.damage(TH_ARCHER, TH_WARRIOR), v.worth(0));
    say(v.rule("units.archer.attack.range"), v.rule("buildings.castle.trains.pawn"));
    say(v.rule("units.monk.attack.range"), v.parameter("share"));

    th::Fork fork(v, 7);
    fork.view(0).attack_move(foe, castle);
    fork.step(200);
    for (auto &e : fork.view(0).entities) say(e.id, e.x, e.hp);

    for (bool sent : {v.move(pawns, site), v.attack_move(pawn, foe, false), v.attack(pawn, foe),
                      v.follow(pawn, pawns[1]), v.gather(pawn, tree), v.repair(pawn, castle),
                      v.heal(pawn, foe), v.hold(pawn), v.stop(pawn), v.return_resources(pawns),
                      v.build(pawn, TH_FARM, site), v.train(castle, TH_PAWN),
                      v.cancel_train(castle, 1), v.rally(castle, site), v.rally(castle, {}),
                      v.surrender()}) say(sent);
    v.log_text("word", "žába");
    v.line(pawn, site, "red");
    v.circle(castle, 2.5);
    v.label(site, "here", "#102030");
    v.mark("now");
    v.every_turns(3);
  }
  void on_turn(th::View &) {}
};

TINYHOLD_BOT(Witness)

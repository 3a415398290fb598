// A bot of archers that controls every soldier in every turn, as kiter.py does: it looks around
// each one, steps back between shots, and shares out the targets without overkill.
#include <climits>
#include <cmath>
#include <unordered_map>

#include "tinyhold.hpp"

using th::Entities, th::Entity, th::View;

constexpr size_t WORKERS = 18, WAVE = 26, ARCHERIES = 4;
constexpr int NOTICE = 6.5 * 256;
constexpr th::Kind MELEE = TH_WARRIOR | TH_SPEARMAN;

static int64_t squared(const Entity &a, const Entity &b) {
  return int64_t(a.x - b.x) * (a.x - b.x) + int64_t(a.y - b.y) * (a.y - b.y);
}

class Kiter {
 public:
  explicit Kiter(View &view)
      : reach(view.rule("units.archer.attack.range") + 2 * view.rule("units.archer.radius")) {
    for (th::Kind type : {TH_PAWN, TH_WARRIOR, TH_SPEARMAN, TH_ARCHER, TH_MONK}) {
      damage[type] = view.damage(TH_ARCHER, type);
    }
    th_status me = view.status();
    slot = me.slot;
    auto way = view.path(view.home(), me.players[slot ^ 1].home);
    post = way.empty() ? view.home() : way[std::min<size_t>(13, way.size() / 4)];
  }

  void on_turn(View &view) {
    int turn = view.status().turn;
    if (turn % 3 == 0) run_economy(view);
    army.clear(), enemies.clear(), hp_left.clear();
    for (const Entity &e : view.entities) {
      if (e.owner == slot && e.type & TH_ARMY) army.push_back(&e);
      if ((e.owner ^ slot) & 1 && e.type & TH_UNIT && !e.hidden) enemies.push_back(&e);
    }
    forget_distant_enemies();
    Entities free;
    for (const Entity *archer : army) {
      foes.clear();
      for (const Entity *enemy : enemies) {
        if (squared(*enemy, *archer) <= NOTICE * NOTICE) foes.push_back(enemy);
      }
      if (foes.empty()) {
        if (turn % 4 == 0) free.push_back(*archer);
      } else if (!steps_back(view, *archer)) {
        shoot(view, *archer);
      }
    }
    if (!free.empty()) march(view, free);
  }

 private:
  double reach, damage[TH_MONK + 1];
  int slot;
  std::vector<const Entity *> army, enemies, foes;  // in `view.entities`; `foes` are one archer's
  th::Tile post;
  bool is_attacking = false;
  std::unordered_map<int, double> hp_left;  // of each target, after this turn's arrows

  void forget_distant_enemies() {
    int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
    for (const Entity *e : army) {
      left = std::min(left, e->x - NOTICE), right = std::max(right, e->x + NOTICE);
      top = std::min(top, e->y - NOTICE), bottom = std::max(bottom, e->y + NOTICE);
    }
    std::erase_if(enemies, [=](const Entity *e) {
      return e->x < left || e->x > right || e->y < top || e->y > bottom;
    });
  }

  bool is_a_danger(const Entity &foe, const Entity &archer) const {
    bool is_after_it = foe.target_id == archer.id;
    double range = foe.type & MELEE ? 900 : foe.type == TH_ARCHER && archer.hp < 30 ? 1300 : 0;
    return archer.cooldown > (is_after_it ? 4 : 20) && squared(foe, archer) < range * range;
  }

  bool steps_back(View &view, const Entity &archer) const {
    double x = 0, y = 0;
    for (const Entity *foe : foes) {
      if (!is_a_danger(*foe, archer)) continue;
      double weight = 1 / (squared(*foe, archer) + 1.0);
      x += (archer.x - foe->x) * weight;
      y += (archer.y - foe->y) * weight;
    }
    if (x == 0 && y == 0) return false;
    th::Tile from = th::tile_of(archer);
    for (double turn : {0.0, 0.8, -0.8, 1.6}) {
      double angle = std::atan2(y, x) + turn;
      int dx = std::lround(std::cos(angle)), dy = std::lround(std::sin(angle));
      th::Tile next{from.x + dx, from.y + dy}, to{from.x + 2 * dx, from.y + 2 * dy};
      if (view.passable(next) && view.passable(to)) return view.move(archer, to);
    }
    return false;
  }

  void shoot(View &view, const Entity &archer) {
    const Entity *target = nullptr;
    double most = -2;
    for (const Entity *foe : foes) {
      if (squared(*foe, archer) > reach * reach) continue;
      double hp = hp_left.try_emplace(foe->id, foe->hp).first->second;
      double worth = foe->type == TH_PAWN ? 0.35 : 1;
      double merit = hp > 0 ? worth / std::ceil(hp / damage[foe->type]) : -1;
      if (foe->id == archer.target_id) merit *= 1.1;
      if (merit > most) target = foe, most = merit;
    }
    if (!target) {
      auto away = [&](const Entity *foe) { return squared(*foe, archer); };
      if (!archer.sweep) view.attack_move(archer, *std::ranges::min(foes, {}, away));
      return;
    }
    if (archer.cooldown <= 12) hp_left[target->id] -= damage[target->type];
    if (archer.target_id != target->id) view.attack(archer, *target);
  }

  void march(View &view, Entities &free) {
    is_attacking = army.size() >= (is_attacking ? WAVE / 3 : WAVE);
    Entities raiders = view.enemies_near(view.home(), 16, TH_ARMY);
    if (!is_attacking && !raiders.empty()) {
      view.attack_move(free, raiders.front());
    } else if (!is_attacking) {
      std::erase_if(free, [&](const Entity &e) { return e.walking || view.distance(e, post) < 4; });
      view.move(free, post);
    } else {
      advance(view, free);
    }
  }

  void advance(View &view, const Entities &free) const {
    th::Tile middle = *view.centre(view.own(TH_ARMY));
    if (auto building = view.nearest_enemy(middle, TH_BUILDING)) {
      auto way = view.path(middle, th::tile_of(*building));
      view.attack_move(free, way.size() > 12 ? way[6] : th::tile_of(*building));
    }
  }

  void run_economy(View &view) {
    Entities pawns = view.own(TH_PAWN), archeries = view.own(TH_ARCHERY);
    th_status me = view.status();
    size_t cutters = std::ranges::count(pawns, TH_TREE, &Entity::gathering);
    if (auto idle = std::ranges::find(pawns, TH_IDLE, &Entity::order); idle != pawns.end()) {
      bool needs_wood = cutters * 2 + 1 < pawns.size();
      auto work = needs_wood ? view.nearest_tree(view.home()) : view.nearest_mine(view.home());
      if (work) view.gather(*idle, *work);
    }
    for (const Entity &castle : view.own(TH_CASTLE)) {
      if (pawns.size() < WORKERS && !castle.queued) view.train(castle, TH_PAWN);
    }
    bool needs_farm = me.pop_cap < std::min<int>(50, me.pop + 3 + archeries.size());
    bool needs_archery = archeries.size() < ARCHERIES && pawns.size() >= 6 + 4 * archeries.size();
    th::Kind what = needs_farm ? TH_FARM : TH_ARCHERY;
    bool is_building = std::ranges::count(pawns, TH_CONSTRUCTING, &Entity::order);
    if ((needs_farm || needs_archery) && !is_building && !pawns.empty() && view.can_afford(what)) {
      auto site = view.find_site(what, view.home(), 20);
      if (site) view.build(*view.nearest(pawns, *site), what, *site);
    }
    for (const Entity &archery : archeries) {
      if (!archery.queued) view.train(archery, TH_ARCHER);
    }
  }
};

TINYHOLD_BOT(Kiter)

// A TinyHold bot to start from. tinyhold.hpp lists all that a view can do.
#include "tinyhold.hpp"

// Gathers, builds farms and barracks, and attacks with warriors.
class Starter {
 public:
  // bots.toml declares the parameters.
  explicit Starter(th::View &view)
      : workers(view.parameter("workers")), wave(view.parameter("wave")) {}

  void on_turn(th::View &view) {
    const th::Entities pawns = view.own(TH_PAWN);
    gather(view, pawns);
    build(view, pawns);
    train(view, pawns);
    attack(view);
  }

 private:
  size_t workers, wave;

  void gather(th::View &view, const th::Entities &pawns) {
    // Orders show in the next view, so only one pawn gets work in a turn.
    auto idle = std::ranges::find(pawns, TH_IDLE, &th::Entity::order);
    if (idle == pawns.end()) return;
    auto wood_cutters = std::ranges::count(pawns, TH_TREE, &th::Entity::gathering);
    bool needs_wood = wood_cutters * 3 < std::ssize(pawns) - 1;
    if (auto work = needs_wood ? view.nearest_tree(*idle) : view.nearest_mine(*idle)) {
      view.gather(*idle, *work);
    }
  }

  void build(th::View &view, const th::Entities &pawns) {
    th_status me = view.status();
    bool needs_farm = me.pop + 2 > me.pop_cap && me.pop_cap < 50;
    if (!needs_farm && view.own(TH_BARRACKS).size() >= 2) return;
    if (pawns.empty() || std::ranges::count(pawns, TH_CONSTRUCTING, &th::Entity::order)) return;
    th::Kind what = needs_farm ? TH_FARM : TH_BARRACKS;
    if (!view.can_afford(what)) return;
    if (auto site = view.find_site(what, view.home())) view.build(pawns.front(), what, *site);
  }

  void train(th::View &view, const th::Entities &pawns) {
    if (pawns.size() < workers) {
      for (const th::Entity &castle : view.own(TH_CASTLE)) {
        if (!castle.queued) view.train(castle, TH_PAWN);
      }
    }
    for (const th::Entity &barracks : view.own(TH_BARRACKS)) {
      if (!barracks.queued) view.train(barracks, TH_WARRIOR);
    }
  }

  void attack(th::View &view) {
    th::Entities idle = view.own(TH_ARMY);
    std::erase_if(idle, [](const th::Entity &soldier) { return soldier.order != TH_IDLE; });
    if (idle.size() < wave) return;
    if (auto enemy = view.nearest_enemy(idle.front(), TH_BUILDING)) view.attack_move(idle, *enemy);
  }
};

TINYHOLD_BOT(Starter)

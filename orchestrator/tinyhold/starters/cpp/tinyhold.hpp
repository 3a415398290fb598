// The arena's interface for C++20. Methods mean what they mean in Python's view (docs/bots.md).
#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <vector>

#include "tinyhold.h"

namespace th {

using Entity = th_entity;
using Entities = std::vector<Entity>;
using Kind = th_kind;
using Tile = th_tile;
using Text = const char *;
inline const th_api *api;

inline Tile tile_of(const Entity &entity) { return {entity.x >> 8, entity.y >> 8}; }

// An entity or a tile.
struct Place : th_place {
  Place(const Entity &entity) : th_place{entity.id, {}} {}
  Place(Tile tile) : th_place{TH_NONE, tile} {}
};

// One entity or several.
struct Group : std::vector<int32_t> {
  Group(const Entity &entity) { push_back(entity.id); }
  Group(const Entities &entities) {
    reserve(entities.size());
    for (const Entity &entity : entities) push_back(entity.id);
  }
};

class View {
  th_view handle;
  friend class Fork;

  template <class T>
  using Search = int32_t (*)(th_view, int32_t, const th_args *, T *, int32_t);
  template <class T>
  std::vector<T> all(Search<T> search, int32_t what, th_args args) const {
    static thread_local std::vector<T> room;
    size_t count = search(handle, what, &args, room.data(), int32_t(room.size()));
    if (count <= room.size()) return {room.begin(), room.begin() + count};
    room.resize(2 * count);
    return all(search, what, args);
  }
  template <class T>
  std::optional<T> one(Search<T> search, int32_t what, th_args args) const {
    T found;
    return search(handle, what, &args, &found, 1) ? std::optional(found) : std::nullopt;
  }
  static th_args with(const Group &group, th_args args = {}) {
    args.ids = group.data();
    args.id_count = int32_t(group.size());
    return args;
  }
  auto near(int32_t what, Place a, double radius, Kind kind) const {
    return all(api->find, what, {.a = a, .kind = kind, .number = radius});
  }
  auto owned_by(int slots, Kind kind) const {
    return where([=](const Entity &e) { return e.type & kind & TH_ANY && slots >> e.owner & 1; });
  }
  double measure(int32_t what, th_args args) const { return api->measure(handle, what, &args); }
  bool order(int32_t what, const Group &group, th_args args = {.a = {TH_NONE, {}}}) {
    args = with(group, args);
    return api->order(handle, what, &args);
  }
  void tell(int32_t what, th_args args) { api->tell(handle, what, &args); }

 public:
  Entities entities;  // every unit, building and mine, as of the last `update`

  explicit View(th_view view) : handle(view) { update(); }
  // This is done for you before each turn. A fork's view needs it after a step.
  void update() {
    const th_args none{};
    entities.resize(status().entity_count);
    api->find(handle, TH_ALL, &none, entities.data(), int32_t(entities.size()));
  }

  th_status status() const {
    th_status now;
    api->status(handle, &now);
    return now;
  }
  Tile home() const { return status().players[status().slot].home; }
  double rule(Text path) const { return measure(TH_RULE, {.text = path}); }
  double parameter(Text name) const { return measure(TH_PARAMETER, {.text = name}); }

  Entities where(auto test) const {
    Entities found;
    found.reserve(std::ranges::count_if(entities, test));
    std::ranges::copy_if(entities, std::back_inserter(found), test);
    return found;
  }
  Entities own(Kind kind = TH_ANY) const { return owned_by(1 << status().slot, kind); }
  Entities allies(Kind kind = TH_ANY) const { return owned_by(1 << (status().slot ^ 2), kind); }
  Entities enemies(Kind kind = TH_ANY) const { return owned_by(0b1010 >> status().team, kind); }
  auto own_near(Place a, double radius, Kind kind = TH_ANY) const {
    return near(TH_OWN_NEAR, a, radius, kind);
  }
  auto enemies_near(Place a, double radius, Kind kind = TH_ANY) const {
    return near(TH_ENEMIES_NEAR, a, radius, kind);
  }
  auto trees_near(Place a, double radius) const { return near(TH_TREES_NEAR, a, radius, TH_TREE); }
  auto attackers(const Entity &a) const { return all(api->find, TH_ATTACKERS, {Place(a)}); }
  auto entity(int32_t id) const { return one(api->find, TH_ENTITY, {.a = {id, {}}}); }
  auto nearest(Group group, Place a) const { return one(api->find, TH_NEAREST, with(group, {a})); }
  auto nearest_by_path(Group group, Place a) const {
    return one(api->find, TH_NEAREST_BY_PATH, with(group, {a}));
  }
  auto nearest_enemy(Place a, Kind kind = TH_ANY) const {
    return one(api->find, TH_NEAREST_ENEMY, {.a = a, .kind = kind});
  }
  auto nearest_mine(Place a) const { return one(api->find, TH_NEAREST_MINE, {a}); }
  auto nearest_tree(Place a) const { return one(api->find, TH_NEAREST_TREE, {a}); }

  auto path(Place a, Place b) const { return all(api->locate, TH_PATH, {a, b}); }
  auto centre(Group group) const { return one(api->locate, TH_CENTRE, with(group)); }
  auto find_site(Kind what, Place a, double radius = 16) const {
    return one(api->locate, TH_FIND_SITE, {.a = a, .kind = what, .number = radius});
  }
  double distance(Place a, Place b) const { return measure(TH_DISTANCE, {a, b}); }
  double walking_distance(Place a, Place b) const { return measure(TH_WALKING_DISTANCE, {a, b}); }
  double gap(Place a, Place b) const { return measure(TH_GAP, {a, b}); }
  bool in_range(Place a, Place b) const { return measure(TH_IN_RANGE, {a, b}); }
  bool passable(Place a) const { return measure(TH_PASSABLE, {a}); }
  bool can_build(Kind what, Tile a) const { return measure(TH_CAN_BUILD, {Place(a), {}, what}); }
  bool can_afford(Kind what) const { return measure(TH_CAN_AFFORD, {.kind = what}); }
  int in_training(Kind kind = TH_UNIT) const { return measure(TH_IN_TRAINING, {.kind = kind}); }
  double damage(Kind a, Kind b) const { return measure(TH_DAMAGE, {.kind = a, .other_kind = b}); }
  double worth(int team) const { return measure(TH_WORTH, {.number = double(team)}); }

  bool move(Group units, Place to) { return order(TH_MOVE, units, {to}); }
  bool attack_move(Group units, Place to, bool sweep = true) {
    return order(TH_ATTACK_MOVE, units, {.a = to, .number = double(sweep)});
  }
  bool attack(Group units, const Entity &at) { return order(TH_ATTACK, units, {Place(at)}); }
  bool follow(Group units, const Entity &at) { return order(TH_FOLLOW, units, {Place(at)}); }
  bool gather(Group units, const Entity &at) { return order(TH_GATHER, units, {Place(at)}); }
  bool repair(Group units, const Entity &at) { return order(TH_REPAIR, units, {Place(at)}); }
  bool heal(Group units, const Entity &at) { return order(TH_HEAL, units, {Place(at)}); }
  bool hold(Group units) { return order(TH_HOLD, units); }
  bool stop(Group units) { return order(TH_STOP, units); }
  bool return_resources(Group units, int32_t target = TH_NONE) {
    return order(TH_RETURN_RESOURCES, units, {.a = {target, {}}});
  }
  bool build(Group units, Kind what, Tile at) {
    return order(TH_BUILD, units, {.a = Place(at), .kind = what});
  }
  bool train(const Entity &at, Kind what) { return order(TH_TRAIN, at, {.kind = what}); }
  bool cancel_train(const Entity &at, int index = 0) {
    return order(TH_CANCEL_TRAIN, at, {.number = double(index)});
  }
  bool rally(const Entity &at, std::optional<Place> to) {
    return to ? order(TH_RALLY, at, {*to}) : order(TH_RALLY_CLEAR, at);
  }
  bool surrender() { return order(TH_SURRENDER, Entities{}); }

  void every_turns(int turns) { tell(TH_EVERY_TURNS, {.number = double(turns)}); }
  void log(Text name, double value) { tell(TH_LOG, {.number = value, .text = name}); }
  void log_text(Text name, Text value) { tell(TH_LOG, {.text = name, .detail = value}); }
  void line(Place a, Place b, Text colour = {}) {
    tell(TH_LINE, {.a = a, .b = b, .detail = colour});
  }
  void circle(Place a, double radius, Text colour = {}) {
    tell(TH_CIRCLE, {.a = a, .number = radius, .detail = colour});
  }
  void label(Place a, Text text, Text colour = {}) {
    tell(TH_LABEL, {.a = a, .text = text, .detail = colour});
  }
  void mark(Text text) { tell(TH_MARK, {.text = text}); }
};

// A copy of the game to think ahead in. Its views are stale once it is destroyed.
class Fork {
  th_view handle;

 public:
  explicit Fork(const View &view, uint64_t seed = 0) : handle(api->fork(view.handle, seed)) {}
  Fork(const Fork &) = delete;
  Fork &operator=(const Fork &) = delete;
  ~Fork() { api->release(handle); }

  View view(int slot) const { return View(slot >= 0 && slot < 4 ? handle + slot : 0); }
  void step(int ticks) { api->step(handle, ticks); }
};

// Each seat has one view for the whole game, so its bot may keep a reference to it.
template <class Bot>
struct Seat {
  View view;
  Bot bot;

  explicit Seat(th_view handle) : view(handle), bot(view) {}
  void take_turn() {
    view.update();
    bot.on_turn(view);
  }
};

}  // namespace th

// Exports a class that has a constructor from `th::View &`, and a method `on_turn(th::View &)`.
#define TINYHOLD_BOT(Bot)                                                                      \
  void *tinyhold_start(const th_api *api, th_view view) {                                      \
    th::api = api;                                                                             \
    return api->size < sizeof(th_api) ? nullptr : new th::Seat<Bot>(view);                     \
  }                                                                                            \
  void tinyhold_turn(void *seat, th_view) { static_cast<th::Seat<Bot> *>(seat)->take_turn(); } \
  void tinyhold_end(void *seat) { delete static_cast<th::Seat<Bot> *>(seat); }

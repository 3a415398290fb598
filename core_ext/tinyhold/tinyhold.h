// The C interface between tinyhold-arena and a native bot. docs/native-bots.md explains it, and
// its names mean what they mean in Python's view (docs/bots.md).
//
// Stored bots are compiled against this, so th_api and the lists of calls only grow at their ends,
// and nothing else changes.
#ifndef TINYHOLD_H
#define TINYHOLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t th_view;  // a handle: one slot's view of the real game, or of a fork
typedef uint16_t th_kind;  // one type, or several joined by |
enum {
  TH_PAWN = 1, TH_WARRIOR = 2, TH_SPEARMAN = 4, TH_ARCHER = 8, TH_MONK = 16,
  TH_CASTLE = 32, TH_BARRACKS = 64, TH_FARM = 128, TH_TOWER = 256, TH_ARCHERY = 512,
  TH_MONASTERY = 1024, TH_GOLDMINE = 2048, TH_TREE = 4096,
  TH_UNIT = 31, TH_ARMY = 30, TH_BUILDING = 2016, TH_ANY = TH_UNIT | TH_BUILDING,
};
typedef uint8_t th_order;
enum {
  TH_NO_ORDER, TH_IDLE, TH_MOVING, TH_GATHERING, TH_CONSTRUCTING, TH_RETURNING, TH_ATTACKING,
  TH_HOLDING, TH_HEALING, TH_FOLLOWING,
};
typedef uint8_t th_phase;
enum { TH_NO_PHASE, TH_TO_RESOURCE, TH_HARVEST, TH_TO_DROPOFF };
enum { TH_NONE = -1 };  // for an id, an owner, a winner, and both coordinates of a missing tile

typedef struct { int32_t x, y; } th_tile;
typedef struct { int32_t id; th_tile tile; } th_place;  // the entity `id`, or if TH_NONE the tile

typedef struct {
  int32_t id, uid, owner;  // a later entity may get the same id, but never the same uid
  int32_t x, y;            // its centre, in 1/256 of a tile
  int32_t hp, max_hp, amount, target_id, cooldown, aim_left, recovery_left, mana, stalled_ticks;
  int32_t carried_gold, carried_wood, build_progress, train_progress;
  th_tile goal, destination, origin, size;
  th_kind type, gathering, queue[10];
  th_order order;
  th_phase phase;
  uint8_t queued;
  bool walking, hidden, sweep, built;
} th_entity;

typedef struct { int32_t gold, wood, pop, pop_cap, buildings; th_tile home; } th_player;
typedef struct {
  uint64_t seed;
  int32_t tick, turn, slot, team, width, height, delay;
  int32_t gold, wood, pop, pop_cap;  // your own, less what you have ordered this turn
  int32_t entity_count, player_count, winner;
  th_player players[4];
  bool is_over;
} th_status;

// The arguments of a call. Each call reads only those that are named beside it below.
typedef struct {
  th_place a, b;
  th_kind kind, other_kind;
  int32_t id_count;
  const int32_t *ids;
  double number;
  const char *text, *detail;
} th_args;

typedef int32_t th_find;
enum {
  TH_ALL,                                        // every unit, building and mine, by id
  TH_ENTITY, TH_ATTACKERS,                       // a
  TH_NEAREST_MINE, TH_NEAREST_TREE,              // a
  TH_NEAREST_ENEMY,                              // a, kind
  TH_NEAREST, TH_NEAREST_BY_PATH,                // ids, a
  TH_OWN_NEAR, TH_ENEMIES_NEAR, TH_TREES_NEAR,   // a, number (the radius), kind
};
typedef int32_t th_locate;
enum { TH_PATH /* a, b */, TH_FIND_SITE /* kind, a, number */, TH_CENTRE /* ids */ };
typedef int32_t th_measure;
enum {
  TH_DISTANCE, TH_WALKING_DISTANCE, TH_GAP, TH_IN_RANGE,  // a, b
  TH_PASSABLE, TH_CAN_BUILD,                              // a, kind
  TH_CAN_AFFORD, TH_IN_TRAINING, TH_DAMAGE,               // kind, other_kind
  TH_WORTH,                                               // number (the team)
  TH_RULE, TH_PARAMETER,                                  // text
};
typedef int32_t th_do;
enum {  // ids (the units, or one building), a, kind, number (sweep, or an index)
  TH_MOVE, TH_STOP, TH_HOLD, TH_GATHER, TH_BUILD, TH_REPAIR, TH_ATTACK, TH_ATTACK_MOVE, TH_HEAL,
  TH_FOLLOW, TH_TRAIN, TH_CANCEL_TRAIN, TH_RALLY, TH_RALLY_CLEAR, TH_SURRENDER, TH_RETURN_RESOURCES,
};
typedef int32_t th_tell;
enum {
  TH_LOG,                                   // text (the name), and detail or if it is NULL number
  TH_LINE, TH_CIRCLE, TH_LABEL, TH_MARK,    // a, b, number, text, detail (a colour, or NULL)
  TH_EVERY_TURNS,                           // number
};

// `find` and `locate` write at most `room` results, and return how many there are.
// A call that fails returns 0, and the bot forfeits when its turn ends.
typedef struct {
  size_t size;  // of this table
  void (*status)(th_view, th_status *out);
  int32_t (*find)(th_view, th_find, const th_args *, th_entity *out, int32_t room);
  int32_t (*locate)(th_view, th_locate, const th_args *, th_tile *out, int32_t room);
  double (*measure)(th_view, th_measure, const th_args *);
  int32_t (*order)(th_view, th_do, const th_args *);
  void (*tell)(th_view, th_tell, const th_args *);
  th_view (*fork)(th_view, uint64_t seed);  // slot 0's view of the fork; add a slot for another's
  void (*step)(th_view fork, int32_t ticks);
  void (*release)(th_view fork);
} th_api;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
// What the library exports. `tinyhold_start` returns the bot, or NULL if the table is too small.
void *tinyhold_start(const th_api *api, th_view view);
void tinyhold_turn(void *bot, th_view view);
void tinyhold_end(void *bot);
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif

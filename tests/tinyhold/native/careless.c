// A bot in plain C that makes the mistake which its parameter `mistake` numbers.
#include <math.h>

#include "tinyhold.h"

static const th_api *api;
static th_view kept_fork;  // outlives its game, as a careless bot's statics do
static uint64_t dice;

static int32_t roll(uint32_t sides) {
  dice = dice * 6364136223846793005u + 1442695040888963407u;
  return (dice >> 33) % sides;
}

static int32_t any_number(int32_t likely) {
  static const int32_t odd[] = {INT32_MIN, INT32_MAX, -2, TH_NONE, 1 << 16, 1 << 24};
  return roll(4) ? roll(likely) : odd[roll(6)];
}

static void call_at_random(th_view view) {
  static th_entity entities[2000];
  th_view fork = api->fork(view, 0);
  int32_t count = api->find(view, TH_ALL, &(th_args){0}, entities, 2000);
  for (int call = 0; call < 3000; call++) {
    int32_t ids[6];
    for (int i = 0; i < 6; i++) ids[i] = roll(3) ? entities[roll(count)].id : any_number(5000);
    th_view handles[] = {view, view, fork, fork + 1, fork + roll(9), view ^ 1, any_number(99)};
    double numbers[] = {roll(30), roll(2), -1, 1e300, NAN, -INFINITY};
    th_view handle = handles[roll(7)];
    th_args args = {
        {ids[4], {any_number(64), any_number(64)}}, {ids[5], {any_number(64), any_number(64)}},
        roll(2) ? 1 << roll(16) : roll(1 << 16), 1 << roll(16), roll(6) - 1, ids, numbers[roll(6)],
        roll(2) ? "units.pawn.\xff" : NULL, roll(2) ? "red" : NULL,
    };
    if (roll(3) == 0) args.a.id = TH_NONE;
    th_entity found[3];
    th_tile tiles[3];
    th_status status;
    int32_t what = any_number(17), room = roll(5) - 1;
    switch (roll(7)) {
      case 0: api->find(handle, what, &args, found, room); break;
      case 1: api->locate(handle, what, &args, tiles, room); break;
      case 2: api->measure(handle, what, &args); break;
      case 3: if (what != TH_SURRENDER) api->order(handle, what, &args); break;
      case 4: api->tell(handle, what, &args); break;
      case 5: api->status(handle, &status); break;
      default:
        api->step(handle, roll(12) - 2);
        if (roll(20) == 0) api->release(handle), fork = api->fork(view, call);
    }
  }
}

void *tinyhold_start(const th_api *table, th_view view) {
  api = table;
  return api->measure(view, TH_PARAMETER, &(th_args){.text = "mistake"}) < 0 ? NULL : &api;
}

void tinyhold_turn(void *bot, th_view view) {
  th_status status;
  th_args wrong = {.a = {123456}, .ids = &wrong.a.id, .id_count = 1, .text = "units.dragon"};
  api->status(view, &status);
  dice = status.seed;
  switch ((int)api->measure(view, TH_PARAMETER, &(th_args){.text = "mistake"})) {
    case 0: call_at_random(view); break;
    case 1: api->order(view, TH_STOP, &wrong); break;
    case 2: api->measure(view, TH_DISTANCE, &wrong); api->measure(view, TH_RULE, &wrong); break;
    case 3: api->measure(view, TH_RULE, &wrong); break;
    case 4: api->measure(view, TH_PARAMETER, &wrong); break;
    case 5: api->measure(view, TH_CAN_AFFORD, &(th_args){.kind = TH_ARMY}); break;
    case 6: api->order(view ^ 1, TH_SURRENDER, &wrong); break;
    case 7: api->step(view, 100); break;
    case 8:
      kept_fork = api->fork(view, 0);
      api->release(kept_fork);
      do api->step(kept_fork, 1), api->status(kept_fork, &status); while (!status.is_over);
      break;
    case 9: kept_fork = api->fork(view, 0); break;
    case 10: api->step(kept_fork, 1); break;
  }
}

void tinyhold_end(void *bot) { api->release(kept_fork); }

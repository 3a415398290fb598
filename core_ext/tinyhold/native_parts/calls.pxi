"""The table's queries and orders. Each translates its arguments and calls the view's own method."""
from libc.stdint cimport int32_t
from libc.string cimport memset

from core_ext.tinyhold cimport native_api as c
from core_ext.tinyhold.entity cimport Entity
from core_ext.tinyhold.native_api cimport th_args, th_entity, th_place, th_status, th_tile, th_view
from core_ext.tinyhold.state cimport Actor
from core_ext.tinyhold.view cimport View

from core_ext.tinyhold.forward_model import team_worth
from core_ext.tinyhold.names import TYPE_NAMES

cdef dict TYPES = {1 << code: name for code, name in enumerate(TYPE_NAMES)}


cdef str type_named(int32_t kind):
    if kind not in TYPES:
        raise ValueError(f"the kind {kind} is not a single type")
    return TYPES[kind]


cdef list types_named(int32_t kind):
    return [name for flag, name in TYPES.items() if kind & c.TH_ANY & <int32_t>flag]


cdef str text_of(const char* text):
    return text.decode("utf-8", "replace") if text else None


cdef Entity entity_of(View view, int32_t entity_id):
    if (entity := view.entity(entity_id)) is None:
        raise ValueError(f"no entity has the id {entity_id}")
    return entity


cdef object place_of(View view, th_place place):
    return (place.tile.x, place.tile.y) if place.id == c.TH_NONE else entity_of(view, place.id)


cdef list entities_of(View view, const th_args* args):
    return [entity_of(view, args.ids[i]) for i in range(args.id_count)]


cdef double rule_at(rules, str path) except? -1:
    for key in path.split("."):
        if isinstance(rules, (str, tuple, list)):
            return key == rules if isinstance(rules, str) else key in rules
        if rules is not None:
            if not hasattr(rules, "keys") or key not in rules:
                raise ValueError(f"the rules have no {path!r}")
            rules = rules[key]
    if not isinstance(rules, (int, float, type(None))):
        raise ValueError(f"the rule {path!r} is not a number")
    return rules or 0


cdef void status(th_view handle, th_status* out) except *:
    memset(out, 0, sizeof(th_status))
    out.is_over = True  # so that a loop which steps a stale fork ends
    copy_status(view_of(handle), out)


cdef list search(View view, int32_t what, const th_args* args):
    if what == c.TH_ENTITY:
        return [view.entity(args.a.id)]
    if what == c.TH_ATTACKERS:
        return view.attackers(entity_of(view, args.a.id))
    place = place_of(view, args.a)
    if what == c.TH_NEAREST_MINE:
        return [view.nearest_mine(place)]
    if what == c.TH_NEAREST_TREE:
        return [view.nearest_tree(place)]
    if what == c.TH_NEAREST_ENEMY:
        return [view.nearest_enemy(place, types_named(args.kind))]
    if what == c.TH_NEAREST:
        return [view.nearest(entities_of(view, args), place)]
    if what == c.TH_NEAREST_BY_PATH:
        return [view.nearest_by_path(entities_of(view, args), place)]
    if what == c.TH_OWN_NEAR:
        return view.list_near(place, args.number, 1 << view.slot, args.kind)
    if what == c.TH_ENEMIES_NEAR:
        return view.list_near(place, args.number, view.enemy_slots(), args.kind)
    if what == c.TH_TREES_NEAR:
        return view.trees_near(place, args.number)
    raise ValueError(f"`find` has no call {what}")


cdef int32_t find(
    th_view handle, int32_t what, const th_args* args, th_entity* out, int32_t room
) except? 0:
    cdef View view = view_of(handle)
    cdef Entity entity
    cdef const Actor* a
    cdef int32_t count = 0
    if what == c.TH_ALL:
        return copy_all(view, out, room)
    for entity in search(view, what, args):
        if entity is not None and count < room:
            if a := entity.actor():
                copy_actor(view, a, &out[count])
            else:
                copy_deposit(&view.engine.world, entity.id, &out[count])
        count += entity is not None
    return count


cdef int32_t locate(
    th_view handle, int32_t what, const th_args* args, th_tile* out, int32_t room
) except? 0:
    cdef View view = view_of(handle)
    if what == c.TH_PATH:
        tiles = view.path(place_of(view, args.a), place_of(view, args.b)) or []
    elif what == c.TH_FIND_SITE:
        tiles = [view.find_site(type_named(args.kind), place_of(view, args.a), int(args.number))]
    elif what == c.TH_CENTRE:
        tiles = [view.centre(entities_of(view, args))]
    else:
        raise ValueError(f"`locate` has no call {what}")
    tiles = [tile for tile in tiles if tile]
    for i in range(min(len(tiles), room)):
        out[i].x, out[i].y = tiles[i]
    return len(tiles)


cdef double measure(th_view handle, int32_t what, const th_args* args) except? 0:
    cdef View view = view_of(handle)
    if what == c.TH_DISTANCE:
        return view.distance(place_of(view, args.a), place_of(view, args.b))
    if what == c.TH_WALKING_DISTANCE:
        return view.walking_distance(place_of(view, args.a), place_of(view, args.b))
    if what == c.TH_GAP:
        return view.gap(entity_of(view, args.a.id), entity_of(view, args.b.id))
    if what == c.TH_IN_RANGE:
        return view.in_range(entity_of(view, args.a.id), entity_of(view, args.b.id))
    if what == c.TH_PASSABLE:
        return view.passable(place_of(view, args.a))
    if what == c.TH_CAN_BUILD:
        return not view.build_problem(type_named(args.kind), (args.a.tile.x, args.a.tile.y))
    if what == c.TH_CAN_AFFORD:
        return view.can_afford(type_named(args.kind))
    if what == c.TH_IN_TRAINING:
        return view.in_training(types_named(args.kind))
    if what == c.TH_DAMAGE:
        return view.damage(type_named(args.kind), type_named(args.other_kind))
    if what == c.TH_WORTH:
        return team_worth(view.engine, int(args.number))
    if what == c.TH_RULE:
        return rule_at(view.rules, text_of(args.text) or "")
    if what == c.TH_PARAMETER:
        if (name := text_of(args.text)) not in playing().settings:
            raise ValueError(f"the bot's entry in bots.toml declares no parameter {name!r}")
        return playing().settings[name]
    raise ValueError(f"`measure` has no call {what}")


cdef int32_t order(th_view handle, int32_t what, const th_args* args) except? 0:
    """Units and targets stay ids, which the validator checks as it does any bot's."""
    cdef View view = view_of(handle)
    ids = [args.ids[i] for i in range(args.id_count)]
    target = None if args.a.id == c.TH_NONE else args.a.id
    if what in (c.TH_GATHER, c.TH_REPAIR, c.TH_ATTACK, c.TH_HEAL, c.TH_FOLLOW):
        return view.give_at(ids, what, target)
    if what == c.TH_MOVE:
        return view.move(ids, place_of(view, args.a))
    if what == c.TH_ATTACK_MOVE:
        return view.attack_move(ids, place_of(view, args.a), args.number != 0)
    if what == c.TH_STOP:
        return view.stop(ids)
    if what == c.TH_HOLD:
        return view.hold(ids)
    if what == c.TH_BUILD:
        return view.build(ids, type_named(args.kind), place_of(view, args.a))
    if what == c.TH_RETURN_RESOURCES:
        return view.return_resources(ids, target)
    if what == c.TH_SURRENDER:
        return view.surrender()
    if not c.TH_TRAIN <= what <= c.TH_RALLY_CLEAR:
        raise ValueError(f"`order` has no call {what}")
    if len(ids) != 1:
        raise ValueError(f"this order is for one building, not for {len(ids)}")
    if what == c.TH_TRAIN:
        return view.train(ids[0], type_named(args.kind))
    if what == c.TH_CANCEL_TRAIN:
        return view.cancel_train(ids[0], int(args.number))
    return view.rally(ids[0], place_of(view, args.a) if what == c.TH_RALLY else None)


cdef void tell(th_view handle, int32_t what, const th_args* args) except *:
    cdef View view = view_of(handle)
    text, detail = text_of(args.text) or "", text_of(args.detail)
    if what == c.TH_LOG:
        view.draw.log_at(view.tick, {text: args.number if detail is None else detail})
    elif what == c.TH_LINE:
        view.draw.line(place_of(view, args.a), place_of(view, args.b), detail)
    elif what == c.TH_CIRCLE:
        view.draw.circle(place_of(view, args.a), args.number, detail)
    elif what == c.TH_LABEL:
        view.draw.label(place_of(view, args.a), text, detail)
    elif what == c.TH_MARK:
        view.draw.mark(text)
    elif what == c.TH_EVERY_TURNS:
        playing().every_turns = int(args.number)
    else:
        raise ValueError(f"`tell` has no call {what}")

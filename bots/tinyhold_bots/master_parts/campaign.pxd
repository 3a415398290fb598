cimport cython

cimport orchestrator.tinyhold as th
from tinyhold_bots.master_parts.cover cimport Cover
from tinyhold_bots.master_parts.formation cimport Formation
from tinyhold_bots.master_parts.marching cimport Marching
from tinyhold_bots.master_parts.prey cimport Prey
from tinyhold_bots.master_parts.scouting cimport Scouting
from tinyhold_bots.playbook.fighters cimport Fighter, Fighters
from tinyhold_bots.playbook.force cimport Force, Group, groups_of
from tinyhold_bots.playbook.profiles cimport Profile


cdef int TILE, EVERYWHERE, SUPPORT_TILES, MAIN_BODY_TILES, YARD_TILES, HEART_TILES, RECALL_TILES
cdef int CONTACT_TILES, RAIDERS, RAID_TILES, RAID_TICKS, FEWEST_ATTACKERS, FULL_ROOM, MOST_RECRUITS
cdef double FOE_TILES, LAST_STAND_TILES, PRESSING_TILES, COMMITTED_TILES
cdef double PRESSED_ODDS, PERSISTENCE, DEFENCE_ODDS, TOWER_ODDS, TOWER_STAY_ODDS, SERIOUS_ODDS
cdef double RECRUIT_SHARE, MATCHED_SHARE, PAWN_SHARE, BOLDER_TICKS, KITING_EDGE, CALM_TILES


@cython.final
cdef class Campaign:
    cdef th.View view
    cdef Fighters fighters
    cdef readonly Scouting scouting
    cdef Formation formation
    cdef Cover cover
    cdef Marching marching
    cdef Prey prey
    cdef Force ours, theirs
    cdef int max_pop, grown_at, raid_at, most_soldiers, patience
    cdef readonly bint is_attacking, is_pressed, is_calm
    cdef readonly th.Entity racer, victim
    cdef list raiders
    cdef readonly double impatience
    cdef double attack_odds, retreat_odds

    @cython.locals(fighter=Fighter, group=Group, main=Group)
    cpdef plan(self, list soldiers)

    cdef bint needs_soldiers(self, list soldiers) except -1

    @cython.locals(hall=th.Entity, recruit=Profile, pawn=Profile, ticks=double)
    @cython.locals(odds=double, recruits=double, foe=Fighter, archers=int)
    cdef bint attack_pays(self, Group main) except -1

    @cython.locals(army=int)
    cdef void review_patience(self, int archers)

    cdef void count_friends(self, Group group, double tiles)
    cdef double odds_at(self, Group group, double x, double y)

    @cython.locals(tower=th.Entity)
    cdef bint must_avoid_towers(self, Group group) except -1

    @cython.locals(fighter=Fighter, avoids_towers=bint)
    cdef bint set_stance(self, Group group) except -1

    cdef void direct(self, Group group, Group main)
    cdef bint defend(self, Group group, th.Entity threat, bint is_main) except -1
    cdef bint must_meet(self, Group rival, Group main) except -1

    @cython.locals(group=Group, pawn=th.Entity)
    cdef void raid(self, Group main)

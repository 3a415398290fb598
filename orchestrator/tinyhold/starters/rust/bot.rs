//! A TinyHold bot to start from. tinyhold.rs lists all that a view can do.
#![deny(unsafe_code)]

#[rustfmt::skip]
mod tinyhold;
use tinyhold::*;

/// Gathers, builds farms and barracks, and attacks with warriors.
struct Bot {
    workers: usize,
    wave: usize,
}

impl Bot {
    /// bots.toml declares the parameters.
    fn new(view: &View) -> Self {
        Bot {
            workers: view.parameter("workers") as usize,
            wave: view.parameter("wave") as usize,
        }
    }

    fn on_turn(&mut self, view: &View) {
        let pawns: Vec<&Entity> = view.own(PAWN).collect();
        self.gather(view, &pawns);
        self.build(view, &pawns);
        self.train(view, &pawns);
        self.attack(view);
    }

    fn gather(&self, view: &View, pawns: &[&Entity]) {
        // Orders show in the next view, so only one pawn gets work in a turn.
        let idle = match pawns.iter().find(|pawn| pawn.order == Order::Idle) {
            Some(&pawn) => pawn,
            None => return,
        };
        let wood_cutters = pawns.iter().filter(|pawn| pawn.gathering == TREE).count();
        let work = if wood_cutters * 3 < pawns.len() - 1 {
            view.nearest_tree(idle)
        } else {
            view.nearest_mine(idle)
        };
        if let Some(work) = work {
            view.gather([idle], &work);
        }
    }

    fn build(&self, view: &View, pawns: &[&Entity]) {
        let me = view.status();
        let what = if me.pop + 2 > me.pop_cap && me.pop_cap < 50 {
            FARM
        } else if view.own(BARRACKS).count() < 2 {
            BARRACKS
        } else {
            return;
        };
        if view.can_afford(what) && !pawns.iter().any(|pawn| pawn.order == Order::Constructing) {
            if let Some(site) = view.find_site(what, view.home(), 16.0) {
                view.build(pawns.first().copied(), what, site);
            }
        }
    }

    fn train(&self, view: &View, pawns: &[&Entity]) {
        if pawns.len() < self.workers {
            for castle in view.own(CASTLE).filter(|castle| castle.queued == 0) {
                view.train(castle, PAWN);
            }
        }
        for barracks in view.own(BARRACKS).filter(|barracks| barracks.queued == 0) {
            view.train(barracks, WARRIOR);
        }
    }

    fn attack(&self, view: &View) {
        let is_idle = |soldier: &&Entity| soldier.order == Order::Idle;
        let idle: Vec<&Entity> = view.own(ARMY).filter(is_idle).collect();
        if idle.len() >= self.wave {
            if let Some(target) = view.nearest_enemy(idle[0], BUILDING) {
                view.attack_move(idle, &target, true);
            }
        }
    }
}

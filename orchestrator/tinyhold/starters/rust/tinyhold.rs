//! The arena's interface for Rust, which holds all that is unsafe. declarations.rs has its types.
//! Methods mean what they mean in Python's view (docs/bots.md).
#![allow(dead_code, unsafe_code)]

use std::{borrow::Borrow, ffi::CString, marker::PhantomData, mem, os::raw::c_char, ptr};

include!("declarations.rs");

/// For an id, an owner, a winner, and both coordinates of a missing tile.
pub const NONE: i32 = -1;

impl Entity {
    pub fn tile(&self) -> Tile { Tile { x: self.x >> 8, y: self.y >> 8 } }
}

const NOWHERE: RawPlace = RawPlace { id: NONE, tile: Tile { x: 0, y: 0 } };

/// An entity or a tile.
pub trait Place { fn raw(self) -> RawPlace; }
impl Place for &Entity { fn raw(self) -> RawPlace { RawPlace { id: self.id, ..NOWHERE } } }
impl Place for Tile { fn raw(self) -> RawPlace { RawPlace { tile: self, ..NOWHERE } } }

/// Anything that yields entities, such as `[unit]`, `&units` or `view.own(ARMY)`.
pub trait Group { fn ids(self) -> Vec<i32>; }
impl<T: IntoIterator> Group for T where T::Item: Borrow<Entity> {
    fn ids(self) -> Vec<i32> { self.into_iter().map(|entity| entity.borrow().id).collect() }
}

const NO_ARGS: Args = Args {
    a: NOWHERE, b: NOWHERE, kind: 0, other_kind: 0, id_count: 0, ids: ptr::null(),
    number: 0.0, text: ptr::null(), detail: ptr::null(),
};
fn at(place: impl Place) -> Args { Args { a: place.raw(), ..NO_ARGS } }
fn between(a: impl Place, b: impl Place) -> Args { Args { b: b.raw(), ..at(a) } }
fn of(kind: Kind) -> Args { Args { kind, ..NO_ARGS } }
fn by(number: impl Into<f64>) -> Args { Args { number: number.into(), ..NO_ARGS } }
fn around(place: impl Place, number: f64, kind: Kind) -> Args { Args { number, kind, ..at(place) } }
fn with(ids: &[i32], args: Args) -> Args {
    Args { ids: ids.as_ptr(), id_count: ids.len() as i32, ..args }
}
fn c_text(text: &str) -> CString { CString::new(text.replace('\0', "")).unwrap() }

type Search<T> = unsafe extern "C" fn(i64, i32, &Args, *mut T, i32) -> i32;

#[repr(C)]
pub struct Api {
    size: usize,
    status: extern "C" fn(i64, &mut Status),
    find: Search<Entity>,
    locate: Search<Tile>,
    measure: extern "C" fn(i64, i32, &Args) -> f64,
    order: extern "C" fn(i64, i32, &Args) -> i32,
    tell: extern "C" fn(i64, i32, &Args),
    fork: extern "C" fn(i64, u64) -> i64,
    step: extern "C" fn(i64, i32),
    release: extern "C" fn(i64),
}

pub struct View {
    /// Every unit, building and mine, as they were when this View was made.
    pub entities: Vec<Entity>,
    api: &'static Api,
    handle: i64,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl View {
    fn new(api: &'static Api, handle: i64) -> View {
        let mut view = View { entities: vec![], api, handle, stays_on_its_thread: PhantomData };
        view.entities = view.all(api.find, Find::All as i32, NO_ARGS, view.status().entity_count);
        view
    }
    fn all<T>(&self, search: Search<T>, what: i32, args: Args, room: i32) -> Vec<T> {
        let mut found = Vec::with_capacity(room as usize);
        // SAFETY: the arena writes at most `room` results, and all of them if they fit.
        let count = unsafe { search(self.handle, what, &args, found.as_mut_ptr(), room) };
        if count > room { return self.all(search, what, args, count); }
        unsafe { found.set_len(count as usize) };
        found
    }
    fn find(&self, what: Find, args: Args) -> Vec<Entity> {
        self.all(self.api.find, what as i32, args, 64)
    }
    fn locate(&self, what: Locate, args: Args) -> Vec<Tile> {
        self.all(self.api.locate, what as i32, args, 512)
    }
    fn measure(&self, what: Measure, args: Args) -> f64 {
        (self.api.measure)(self.handle, what as i32, &args)
    }
    fn holds(&self, what: Measure, args: Args) -> bool { self.measure(what, args) != 0.0 }
    fn look_up(&self, what: Measure, text: &str) -> f64 {
        self.measure(what, Args { text: c_text(text).as_ptr(), ..NO_ARGS })
    }
    fn order(&self, what: Do, group: impl Group, args: Args) -> bool {
        (self.api.order)(self.handle, what as i32, &with(&group.ids(), args)) != 0
    }
    fn tell(&self, what: Tell, text: &str, detail: Option<&str>, args: Args) {
        let (text, detail) = (c_text(text), detail.map(c_text));
        let detail = detail.as_ref().map_or(ptr::null(), |detail| detail.as_ptr());
        (self.api.tell)(self.handle, what as i32, &Args { text: text.as_ptr(), detail, ..args })
    }
    fn owned_by(&self, slots: i32, kind: Kind) -> impl Iterator<Item = &Entity> {
        self.entities.iter().filter(move |e| e.kind & kind & ANY != 0 && slots >> e.owner & 1 != 0)
    }

    pub fn status(&self) -> Status {
        // SAFETY: it holds only numbers and a flag.
        let mut now = unsafe { mem::zeroed() };
        (self.api.status)(self.handle, &mut now);
        now
    }
    pub fn home(&self) -> Tile { self.status().players[self.status().slot as usize].home }
    pub fn rule(&self, path: &str) -> f64 { self.look_up(Measure::Rule, path) }
    pub fn parameter(&self, name: &str) -> f64 { self.look_up(Measure::Parameter, name) }

    pub fn own(&self, kind: Kind) -> impl Iterator<Item = &Entity> {
        self.owned_by(1 << self.status().slot, kind)
    }
    pub fn allies(&self, kind: Kind) -> impl Iterator<Item = &Entity> {
        self.owned_by(1 << (self.status().slot ^ 2), kind)
    }
    pub fn enemies(&self, kind: Kind) -> impl Iterator<Item = &Entity> {
        self.owned_by(0b1010 >> self.status().team, kind)
    }
    pub fn own_near(&self, a: impl Place, radius: f64, kind: Kind) -> Vec<Entity> {
        self.find(Find::OwnNear, around(a, radius, kind))
    }
    pub fn enemies_near(&self, a: impl Place, radius: f64, kind: Kind) -> Vec<Entity> {
        self.find(Find::EnemiesNear, around(a, radius, kind))
    }
    pub fn trees_near(&self, a: impl Place, radius: f64) -> Vec<Entity> {
        self.find(Find::TreesNear, around(a, radius, TREE))
    }
    pub fn attackers(&self, a: &Entity) -> Vec<Entity> { self.find(Find::Attackers, at(a)) }
    pub fn entity(&self, id: i32) -> Option<Entity> {
        self.find(Find::Entity, Args { a: RawPlace { id, ..NOWHERE }, ..NO_ARGS }).pop()
    }
    pub fn nearest(&self, group: impl Group, a: impl Place) -> Option<Entity> {
        self.find(Find::Nearest, with(&group.ids(), at(a))).pop()
    }
    pub fn nearest_by_path(&self, group: impl Group, a: impl Place) -> Option<Entity> {
        self.find(Find::NearestByPath, with(&group.ids(), at(a))).pop()
    }
    pub fn nearest_enemy(&self, a: impl Place, kind: Kind) -> Option<Entity> {
        self.find(Find::NearestEnemy, Args { kind, ..at(a) }).pop()
    }
    pub fn nearest_mine(&self, a: impl Place) -> Option<Entity> {
        self.find(Find::NearestMine, at(a)).pop()
    }
    pub fn nearest_tree(&self, a: impl Place) -> Option<Entity> {
        self.find(Find::NearestTree, at(a)).pop()
    }

    pub fn path(&self, a: impl Place, b: impl Place) -> Vec<Tile> {
        self.locate(Locate::Path, between(a, b))
    }
    pub fn centre(&self, group: impl Group) -> Option<Tile> {
        self.locate(Locate::Centre, with(&group.ids(), NO_ARGS)).pop()
    }
    pub fn find_site(&self, what: Kind, a: impl Place, radius: f64) -> Option<Tile> {
        self.locate(Locate::FindSite, around(a, radius, what)).pop()
    }
    pub fn distance(&self, a: impl Place, b: impl Place) -> f64 {
        self.measure(Measure::Distance, between(a, b))
    }
    pub fn walking_distance(&self, a: impl Place, b: impl Place) -> f64 {
        self.measure(Measure::WalkingDistance, between(a, b))
    }
    pub fn gap(&self, a: &Entity, b: &Entity) -> f64 { self.measure(Measure::Gap, between(a, b)) }
    pub fn in_range(&self, a: &Entity, b: &Entity) -> bool {
        self.holds(Measure::InRange, between(a, b))
    }
    pub fn passable(&self, a: impl Place) -> bool { self.holds(Measure::Passable, at(a)) }
    pub fn can_build(&self, kind: Kind, a: Tile) -> bool {
        self.holds(Measure::CanBuild, Args { kind, ..at(a) })
    }
    pub fn can_afford(&self, what: Kind) -> bool { self.holds(Measure::CanAfford, of(what)) }
    pub fn in_training(&self, kind: Kind) -> usize {
        self.measure(Measure::InTraining, of(kind)) as usize
    }
    pub fn damage(&self, kind: Kind, other_kind: Kind) -> f64 {
        self.measure(Measure::Damage, Args { other_kind, ..of(kind) })
    }
    pub fn worth(&self, team: i32) -> f64 { self.measure(Measure::Worth, by(team)) }

    pub fn move_to(&self, units: impl Group, a: impl Place) -> bool {
        self.order(Do::Move, units, at(a))
    }
    pub fn attack_move(&self, units: impl Group, a: impl Place, sweep: bool) -> bool {
        self.order(Do::AttackMove, units, Args { number: u8::from(sweep).into(), ..at(a) })
    }
    pub fn attack(&self, by: impl Group, a: &Entity) -> bool { self.order(Do::Attack, by, at(a)) }
    pub fn follow(&self, by: impl Group, a: &Entity) -> bool { self.order(Do::Follow, by, at(a)) }
    pub fn gather(&self, by: impl Group, a: &Entity) -> bool { self.order(Do::Gather, by, at(a)) }
    pub fn repair(&self, by: impl Group, a: &Entity) -> bool { self.order(Do::Repair, by, at(a)) }
    pub fn heal(&self, by: impl Group, a: &Entity) -> bool { self.order(Do::Heal, by, at(a)) }
    pub fn hold(&self, units: impl Group) -> bool { self.order(Do::Hold, units, NO_ARGS) }
    pub fn stop(&self, units: impl Group) -> bool { self.order(Do::Stop, units, NO_ARGS) }
    pub fn return_resources(&self, units: impl Group, a: Option<&Entity>) -> bool {
        self.order(Do::ReturnResources, units, a.map_or(NO_ARGS, at))
    }
    pub fn build(&self, units: impl Group, kind: Kind, a: Tile) -> bool {
        self.order(Do::Build, units, Args { kind, ..at(a) })
    }
    pub fn train(&self, a: &Entity, what: Kind) -> bool { self.order(Do::Train, [a], of(what)) }
    pub fn cancel_train(&self, a: &Entity, index: i32) -> bool {
        self.order(Do::CancelTrain, [a], by(index))
    }
    pub fn rally(&self, a: &Entity, to: impl Place) -> bool { self.order(Do::Rally, [a], at(to)) }
    pub fn clear_rally(&self, a: &Entity) -> bool { self.order(Do::RallyClear, [a], NO_ARGS) }
    pub fn surrender(&self) -> bool { self.order(Do::Surrender, None::<Entity>, NO_ARGS) }

    pub fn every_turns(&self, turns: i32) { self.tell(Tell::EveryTurns, "", None, by(turns)) }
    pub fn log(&self, name: &str, value: f64) { self.tell(Tell::Log, name, None, by(value)) }
    pub fn log_text(&self, name: &str, text: &str) {
        self.tell(Tell::Log, name, Some(text), NO_ARGS)
    }
    pub fn line(&self, a: impl Place, b: impl Place, colour: Option<&str>) {
        self.tell(Tell::Line, "", colour, between(a, b))
    }
    pub fn circle(&self, a: impl Place, radius: f64, colour: Option<&str>) {
        self.tell(Tell::Circle, "", colour, around(a, radius, 0))
    }
    pub fn label(&self, a: impl Place, text: &str, colour: Option<&str>) {
        self.tell(Tell::Label, text, colour, at(a))
    }
    pub fn mark(&self, text: &str) { self.tell(Tell::Mark, text, None, NO_ARGS) }

    pub fn fork(&self, seed: u64) -> Fork {
        Fork(self.api, (self.api.fork)(self.handle, seed), PhantomData)
    }
}

/// A copy of the game to think ahead in. Its views are stale once it is dropped.
pub struct Fork(&'static Api, i64, PhantomData<*const ()>);

impl Fork {
    pub fn view(&self, slot: i32) -> View {
        View::new(self.0, if (0..4).contains(&slot) { self.1 + i64::from(slot) } else { 0 })
    }
    pub fn step(&mut self, ticks: i32) { (self.0.step)(self.1, ticks) }
}

impl Drop for Fork {
    fn drop(&mut self) { (self.0.release)(self.1) }
}

// The library's exports. They play the crate's `Bot`, which has `new(&View)` and `on_turn(&View)`.
type Seated = (crate::Bot, &'static Api);

#[no_mangle]
unsafe extern "C" fn tinyhold_start(api: *const Api, view: i64) -> Option<Box<Seated>> {
    if *api.cast::<usize>() < mem::size_of::<Api>() { return None; }
    Some(Box::new((crate::Bot::new(&View::new(&*api, view)), &*api)))
}

#[no_mangle]
extern "C" fn tinyhold_turn((bot, api): &mut Seated, view: i64) {
    bot.on_turn(&View::new(api, view))
}

#[no_mangle]
extern "C" fn tinyhold_end(_: Box<Seated>) {}

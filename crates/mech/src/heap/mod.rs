//! Many loose parts that tumble over each other.
//!
//! Where each of them ends up is a matter of chance, so solving their contacts exactly would buy nothing. They get
//! a few substeps instead, each with one sweep that pushes overlaps apart through a stiff, damped spring and one
//! that takes the speed of that push out again. Eight contacts that share no body are solved at once, in single
//! precision; poses stay in double. The lanes and their order are fixed, so every machine gets the same bits.
//!
//! The substeps are the shorter the greater its load (`plan`), and what a mechanism wedges is solved exactly (`chains`).
//!
//! A large heap is cut into regions. A sweep takes them in any order or at once, and then the seams between them.

mod batch;
mod chains;
mod choice;
mod cut;
mod gather;
mod lanes;
mod load;
mod plan;
mod region;
mod reuse;
mod round;
mod spin;

use batch::Spring;
pub(crate) use chains::Chains;
pub(crate) use choice::{note_jam, plan};
use cut::Cut;
pub(crate) use plan::Plan;
use region::Region;
pub(crate) use reuse::HEAP_REUSE;
pub(crate) use round::Round;
pub(crate) use round::turned;

use crate::BodyId;
use crate::algebra::{Mat3, Spatial, into_axes, rotation};
use crate::collide::{Narrow, Outlook};
use crate::dynamics::Substep;
use crate::model::Model;
use crate::state::State;
use crate::step::{Crew, Island, Stirring};

#[derive(Default)]
pub(crate) struct Heap {
    cut: Cut,
    /// The first has the seams, and a copy of each body at one.
    regions: Vec<Region>,
    /// How many of them are in use.
    count: usize,
    narrows: Vec<Narrow>,
}

/// The bodies of a heap, in the middle of a substep.
pub(crate) struct Parts<'a> {
    cut: &'a Cut,
    regions: &'a mut [Region],
    /// From the heap's axes to the world's, if they differ.
    axes: Option<Mat3>,
}

impl Parts<'_> {
    /// Gives one an impulse, and returns its motion after that.
    #[inline(always)]
    pub fn push(&mut self, id: BodyId, impulse: Spatial) -> Spatial {
        let (region, slot) = self.cut.place_of(id);
        let region = &mut self.regions[region];
        let Some(axes) = &self.axes else { return region.push(slot, impulse) };
        let own =
            Spatial { angular: into_axes(axes, impulse.angular), linear: into_axes(axes, impulse.linear) };
        turned(axes, region.push(slot, own))
    }
}

impl Heap {
    /// Takes a heap, or several with the same plan, through a step.
    pub fn advance(&mut self, model: &Model, state: &mut State, heap: &Island, plan: Plan, crew: Crew) {
        self.divide(state, heap);
        let mut done = 0;
        while done < plan.substeps {
            let round = Round::next(&plan, model.settings.step, done, u32::MAX);
            self.look(model, state, heap, &round, crew);
            self.advance_round(model, state, &round, crew, None);
            done += round.substeps;
        }
    }

    /// Takes in the bodies and the pairs for the rounds to come.
    pub fn divide(&mut self, state: &State, heap: &Island) {
        self.count = self.cut.divide(state, heap, &mut self.regions);
    }

    /// Brings the manifolds up to date for a round. Those of a step's first are so already.
    pub fn look(&mut self, model: &Model, state: &mut State, island: &Island, round: &Round, crew: Crew) {
        if round.elapsed == 0.0 {
            return;
        }
        crew.share_with(&mut state.pairs, &mut self.narrows, |mut pairs, narrow| {
            for &index in &island.pairs {
                let Some(pair) = pairs.get(index) else { continue };
                let (a, b) = (&state.bodies[pair.a.index()], &state.bodies[pair.b.index()]);
                if !pair.manifolds.is_empty() && pair.follow(model, [a, b], round.elapsed, round.length) {
                    continue;
                }
                let mut outlook = Outlook::of(model, a, b, round.length);
                // A guided body's pose is that of the start of the step.
                let is_known = [a, b].iter().all(|body| body.is_dynamic() || body.motion.is_zero());
                if !(is_known
                    && pair.manifolds.is_empty()
                    && pair.least_gap(a, b) > outlook.margin(pair.axis))
                {
                    outlook.reach += HEAP_REUSE * outlook.slop;
                    narrow.update(model, &state.bodies, pair, round.elapsed, &outlook);
                }
            }
        });
    }

    pub fn advance_round(
        &mut self,
        model: &Model,
        state: &mut State,
        round: &Round,
        crew: Crew,
        mut stirring: Option<Stirring>,
    ) {
        let (regions, h) = (&mut self.regions[..self.count], round.substep());
        let crew = if self.count > 2 { crew } else { Crew::ALONE };
        crew.each(regions, |region| region.load(model, state, round));
        warm_start(regions, &self.cut, round, crew);
        if let Some(stirring) = &mut stirring {
            stirring.start_round(
                model,
                state,
                Parts { cut: &self.cut, regions: &mut regions[1..], axes: None },
                h,
            );
        }
        solve(regions, &self.cut, round, crew, |parts, elapsed| {
            if let Some(stirring) = &mut stirring {
                let substep = Substep::new(round.elapsed + elapsed, h, model.settings.step);
                stirring.advance(
                    model,
                    state,
                    parts,
                    &substep,
                    round.is_turning().then(|| rotation(round.spin * h)),
                );
            }
        });
        crew.share(&mut state.pairs, |mut pairs| {
            regions.iter().for_each(|region| region.store_contacts(&mut pairs, h));
        });
        crew.share(&mut state.bodies, |mut bodies| {
            regions[1..].iter().for_each(|region| region.store_bodies(model, &mut bodies, round));
        });
    }
}

fn warm_start(regions: &mut [Region], cut: &Cut, round: &Round, crew: Crew) {
    let [seams, regions @ ..] = regions else { return };
    crew.each(regions, |region| region.warm_start(round));
    cut.with_speeds(seams, regions, Region::add_impulses);
}

/// `stir` has the last word on the speeds at which the bodies move in each substep.
fn solve(regions: &mut [Region], cut: &Cut, round: &Round, crew: Crew, mut stir: impl FnMut(Parts, f64)) {
    let h = round.substep();
    let ([seams, regions @ ..], spring) = (regions, &Spring::new(h)) else { return };
    for substep in 0..round.substeps {
        crew.each(regions, |region| {
            if substep > 0 {
                region.accelerate(round);
            }
            region.push_apart(spring);
        });
        cut.with_speeds(seams, regions, |seams| seams.push_apart(spring));
        let elapsed = h * f64::from(substep);
        stir(Parts { cut, regions, axes: round.is_turning().then(|| round.axes(elapsed)) }, elapsed);
        cut.with_speeds(seams, regions, |seams| seams.travel(h));
        let elapsed = h * f64::from(substep + 1);
        crew.each(regions, |region| {
            region.travel(h);
            region.relax(spring, elapsed);
        });
        cut.with_speeds(seams, regions, |seams| seams.relax(spring, elapsed));
    }
    crew.each(regions, |region| {
        region.sum_impulses();
        region.bounce();
    });
    cut.with_speeds(seams, regions, Region::bounce);
}

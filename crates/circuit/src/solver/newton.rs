//! Solving `α q(x) + f(x) = drive` by Newton's method, on the devices' tangents.

use twinstep_base::Fault;

use super::Solver;
use crate::Net;
use crate::builder::{INSIDE, across};
use crate::model::Stamps;
use crate::sparse::{Breakdown, Factors, choose_pivots};

/// Before the first iteration, anchors follow the guess this much more closely than convergence asks,
/// which keeps the gain of a small signal right.
const FIRST_SLACK: f64 = 0.05;
const LATE_SLACK: f64 = 0.7;
/// Switches that are all thrown at once can chase each other. After this many rounds they go one by one.
const ROUNDS_TOGETHER: usize = 6;
/// Siemens that hold a net at its `.ic`.
const HOLD: f64 = 1e9;

/// Why there is no solution. A shorter step or another start may mend all but a fault.
#[derive(Clone, Debug)]
pub(super) enum Failure {
    Unsettled([Net; 2]),
    Chatters([Net; 2]),
    NotFinite(usize),
    Singular(usize),
    Fault(Box<Fault>),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Problem {
    /// The weight of the charges: 0 at DC.
    pub alpha: f64,
    /// Which of the stride's points holds the guess, and gets the solution.
    pub point: usize,
    pub iterations: usize,
    /// Switches may change, as they may only at the start of a step.
    pub throws: bool,
    /// The anchors were placed earlier in this step, and keeping them saves a factorisation.
    pub is_late: bool,
    /// The anchors are a better guess than the point.
    pub trusts_anchors: bool,
    /// Siemens from each net to ground, and whether `.nodeset` holds its nets too. Only the operating point has them.
    pub aids: Option<(f64, bool)>,
}

#[inline]
fn stamp(stamps: &Stamps, sums: &mut [f64], value: impl Fn(usize) -> f64) {
    for (place, terms) in stamps.iter() {
        let sum = &mut sums[place as usize];
        *sum = terms.iter().fold(*sum, |sum, &(tangent, sign)| sum + sign * value(tangent as usize));
    }
}

impl Solver<'_> {
    pub(super) fn solve(&mut self, problem: Problem) -> Result<(), Failure> {
        let devices = &self.model.devices;
        let is_straight = devices.are_straight();
        if !is_straight && !problem.trusts_anchors {
            self.refresh(problem.point, if problem.is_late { LATE_SLACK } else { FIRST_SLACK })?;
        }
        let (mut iterations, mut rounds) = (0, 0);
        loop {
            if self.scratch.factored != Some(problem.alpha) {
                self.factor(&problem)?;
            }
            let (scratch, x) = (&mut *self.scratch, &mut self.state.stride.x[problem.point]);
            for ((rhs, drive), offset) in scratch.rhs.iter_mut().zip(&scratch.drive).zip(&scratch.offsets) {
                *rhs = drive - offset;
            }
            scratch.factors.solve(&mut scratch.rhs, x);
            scratch.work.solutions += 1;
            if !is_straight && let Some(nets) = self.refresh(problem.point, 1.0)? {
                iterations += 1;
                if iterations < problem.iterations {
                    continue;
                }
                return Err(self.check_finite(problem.point).err().unwrap_or(Failure::Unsettled(nets)));
            }
            if !problem.throws {
                return Ok(());
            }
            let (state, most) = (&mut *self.state, if rounds < ROUNDS_TOGETHER { usize::MAX } else { 1 });
            let x = &state.stride.x[problem.point];
            let Some(nets) = devices.throw(x, most, &mut state.anchors.switches, &mut state.tangents) else {
                return self.check_finite(problem.point);
            };
            (self.scratch.factored, iterations, rounds) = (None, 0, rounds + 1);
            if rounds > 4 * (ROUNDS_TOGETHER + devices.switches.len()) {
                return Err(Failure::Chatters(nets));
            }
        }
    }

    pub(super) fn check_finite(&self, point: usize) -> Result<(), Failure> {
        let unknown =
            self.state.stride.x[point].iter().position(|value| value.is_nan() || value.abs() > 1e100);
        unknown.map_or(Ok(()), |unknown| Err(Failure::NotFinite(unknown)))
    }

    pub(super) fn refresh(&mut self, point: usize, slack: f64) -> Result<Option<[Net; 2]>, Failure> {
        let (devices, state) = (&self.model.devices, &mut *self.state);
        let x = &state.stride.x[point];
        let mut moved = devices.refresh(x, slack, &mut state.anchors, &mut state.tangents);
        for (law, anchor) in devices.laws.iter().zip(&mut state.anchors.laws) {
            let refreshed = law.refresh(x, slack, anchor, &mut state.tangents, self.laws);
            if refreshed.map_err(|fault| Failure::Fault(Box::new(fault)))? {
                moved = Some(law.through);
            }
        }
        if moved.is_some() {
            self.scratch.factored = None;
        }
        Ok(moved)
    }

    fn assemble(&mut self, problem: &Problem) {
        let (model, alpha) = (self.model, problem.alpha);
        let (values, offsets) = (&mut self.scratch.factors.values[..], &mut self.scratch.offsets[..]);
        for ((value, conductance), capacitance) in
            values.iter_mut().zip(&model.conductance).zip(&model.capacitance)
        {
            *value = conductance + alpha * capacitance;
        }
        values[model.pattern.len()..].fill(0.0);
        offsets.fill(0.0);
        let tangents = &self.state.tangents[..];
        stamp(&model.slope_stamps, values, |at| tangents[at].conductance + alpha * tangents[at].capacitance);
        stamp(&model.offset_stamps, offsets, |at| tangents[at].current + alpha * tangents[at].charge);
        if let Some((shunt, holds)) = problem.aids {
            model.diagonal.iter().for_each(|&slot| values[slot as usize] += shunt);
            for &(net, volts) in model.guesses.iter().filter(|_| holds).chain(&model.initial_voltages) {
                values[model.diagonal[net.index()] as usize] += HOLD;
                offsets[net.index()] -= HOLD * volts;
            }
        }
    }

    fn compile(&mut self) {
        self.scratch.compiled.clone_from(&self.state.pivots);
        self.scratch.factors =
            Factors::compile(&self.model.pattern, self.model.unknowns.len(), &self.state.pivots);
    }

    fn factor(&mut self, problem: &Problem) -> Result<(), Failure> {
        self.scratch.work.factorisations += 1;
        self.scratch.factored = None;
        if !std::mem::replace(&mut self.scratch.is_trusted, true)
            && self.scratch.compiled != self.state.pivots
        {
            self.compile();
        }
        self.assemble(problem);
        if !self.scratch.factors.factor() {
            self.assemble(problem);
            let order =
                choose_pivots(&self.model.pattern, &self.scratch.factors.values, self.model.unknowns.len());
            self.state.pivots = order.map_err(|breakdown| match breakdown {
                Breakdown::Singular(unknown) => Failure::Singular(unknown as usize),
                Breakdown::TooDense => Failure::Fault(Box::new(Fault::new(
                    "the circuit is too large: one solution would take over 50 million multiplications",
                ))),
            })?;
            self.compile();
            self.assemble(problem);
            self.scratch.factors.factor();
        }
        self.scratch.factored = Some(problem.alpha);
        Ok(())
    }

    /// Sets the drive to the sources, `later` seconds from now, times `strength`.
    pub(super) fn add_sources(&mut self, later: f64, strength: f64) {
        let drive = &mut self.scratch.drive[..];
        for ((nets, waveform), piece) in self.model.sources.iter().zip(&self.state.pieces) {
            let value = strength * waveform.value(piece, self.state.now, later);
            drive[nets[0].index()] -= value;
            drive[nets[1].index()] += value;
        }
    }

    /// Works out the charges at one of the stride's points.
    pub(super) fn charge(&mut self, point: usize) {
        let (x, q) = (&self.state.stride.x[point][..], &mut self.state.stride.q[point][..]);
        q.fill(0.0);
        for &((row, column), capacitance) in &self.model.storage {
            q[row as usize] += capacitance * x[column as usize];
        }
        for &(index, term) in &self.model.storing {
            let tangent = &self.state.tangents[index];
            let charge = tangent.capacitance * across(term.control, x) + tangent.charge;
            q[term.through[0].index()] += charge;
            q[term.through[1].index()] -= charge;
        }
    }

    pub(super) fn fault(&self, failure: Failure, when: &str) -> Fault {
        let named = |nets: [Net; 2]| {
            let is_inner =
                |net: &Net| *net == Net::GROUND || self.model.unknowns[net.index()].name.starts_with(INSIDE);
            self.model
                .describe(nets.iter().find(|net| !is_inner(net)).unwrap_or(&nets[0].max(nets[1])).index())
        };
        let cause = match failure {
            Failure::Fault(fault) => return *fault,
            Failure::NotFinite(unknown) => {
                return Fault::new(format!("{} is no longer a finite number", self.model.describe(unknown)));
            }
            Failure::Unsettled(nets) => format!("{} does not settle", named(nets)),
            Failure::Singular(unknown) => format!("nothing determines {}", self.model.describe(unknown)),
            Failure::Chatters(nets) => {
                format!(
                    "a switch controlled by {} turns itself on and off; give it hysteresis and a delay",
                    named(nets)
                )
            }
        };
        Fault::new(format!("the circuit does not converge{when}: {cause}"))
    }
}

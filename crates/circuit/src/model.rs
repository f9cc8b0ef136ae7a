//! A compiled circuit: everything about it that a run does not change.

use indexmap::{IndexMap, IndexSet};
use twinstep_base::{Diagnostic, Time};

use crate::builder::{Holds, Term, Unknown, across};
use crate::devices::{Devices, Tangent};
use crate::sparse::{Position, Rows};
use crate::{Builder, Net, Probe, Rotor, Waveform, Winding};

/// Siemens from each net that may float to ground.
const LEAK: f64 = 1e-11;

/// What `.tran` and `.options` set.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The print step, in seconds. Longer steps than this must meet a tighter bound.
    pub resolution: f64,
    /// In seconds.
    pub longest_step: f64,
    pub stop: Option<Time>,
    /// Start from the initial conditions (`uic`), not from the operating point.
    pub from_initial: bool,
    /// SPICE's `reltol`.
    pub tolerance: f64,
    /// Siemens across each junction.
    pub gmin: f64,
    /// In °C.
    pub temperature: f64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            resolution: 1e-4,
            longest_step: f64::INFINITY,
            stop: None,
            from_initial: false,
            tolerance: 1e-3,
            gmin: 1e-12,
            temperature: 27.0,
        }
    }
}

/// Where the varying terms go: for each place, the tangents that it gets, each with its sign.
pub(crate) type Stamps = Rows<u32, (u32, f64)>;

#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) settings: Settings,
    pub(crate) unknowns: Vec<Unknown>,
    /// The row and column of each slot of the matrix.
    pub(crate) pattern: Vec<Position>,
    /// The constant part of the matrix is `conductance + α capacitance`, slot by slot.
    pub(crate) conductance: Vec<f64>,
    pub(crate) capacitance: Vec<f64>,
    /// The entries of `capacitance` that are not zero.
    pub(crate) storage: Vec<(Position, f64)>,
    pub(crate) diagonal: Vec<u32>,
    /// Into the slots of the matrix, and the rows of the right-hand side.
    pub(crate) slope_stamps: Stamps,
    pub(crate) offset_stamps: Stamps,
    /// The varying terms that store charge, by tangent.
    pub(crate) storing: Vec<(usize, Term)>,
    pub(crate) first_tangents: Vec<Tangent>,
    pub(crate) sources: Vec<([Net; 2], Waveform)>,
    pub(crate) devices: Devices,
    pub(crate) meters: Vec<Probe>,
    pub(crate) windings: Vec<(Winding, Option<Rotor>)>,
    pub(crate) initial_voltages: Vec<(Net, f64)>,
    pub(crate) guesses: Vec<(Net, f64)>,
    pub(crate) first_guess: Vec<f64>,
    /// What the elements' own initial conditions add to the charges of `first_guess`.
    pub(crate) initial_charges: Vec<f64>,
    pub(crate) is_active: bool,
}

/// Hands out the slots of the matrix.
#[derive(Default)]
struct Pattern(IndexSet<Position>);

impl Pattern {
    fn slot(&mut self, row: Net, column: Net) -> u32 {
        self.0.insert_full((row.0, column.0)).0 as u32
    }

    /// Each with the sign of the term there. Ground has neither a row nor a column.
    fn slots(&mut self, Term { through, control }: Term) -> impl Iterator<Item = (u32, f64)> {
        let corners = [(0, 0), (1, 1), (0, 1), (1, 0)].into_iter();
        let corners = corners
            .filter(move |&(row, column)| through[row] != Net::GROUND && control[column] != Net::GROUND);
        corners.map(move |(row, column)| {
            (self.slot(through[row], control[column]), if row == column { 1.0 } else { -1.0 })
        })
    }

    fn sum(&mut self, terms: impl Iterator<Item = (Term, f64)>) -> Vec<f64> {
        let mut values = vec![];
        for (term, value) in terms {
            for (slot, sign) in self.slots(term) {
                values.resize(values.len().max(slot as usize + 1), 0.0);
                values[slot as usize] += sign * value;
            }
        }
        values
    }
}

impl Builder {
    pub fn build(mut self) -> Result<Model, Vec<Diagnostic>> {
        let mut problems = self.source_loops();
        problems.extend(self.ground_islands());
        if !problems.is_empty() {
            return Err(problems);
        }
        let all = || (0..self.unknowns.len() as u32).map(Net);
        let leaks = all().filter(|net| self.unknowns[net.index()].leaks);
        self.conductances.extend(leaks.map(|net| (Term::between([net, Net::GROUND]), LEAK)));
        let mut pattern = Pattern::default();
        let diagonal =
            all().map(|net| if self.unknowns[net.index()].is_current { 0 } else { pattern.slot(net, net) });
        let diagonal = diagonal.collect();
        let mut conductance = pattern.sum(self.conductances.iter().copied());
        let mut capacitance = pattern.sum(self.capacitances.iter().map(|&(term, value, _)| (term, value)));
        let (slope_stamps, offset_stamps) = self.stamps(&mut pattern);
        let pattern: Vec<_> = pattern.0.into_iter().collect();
        conductance.resize(pattern.len(), 0.0);
        capacitance.resize(pattern.len(), 0.0);
        let entries = pattern.iter().copied().zip(capacitance.iter().copied());
        let (first_guess, initial_charges) = self.initial_conditions();
        Ok(Model {
            storage: entries
                .filter(|&((row, column), value)| row != 0 && column != 0 && value != 0.0)
                .collect(),
            storing: self
                .varying
                .iter()
                .enumerate()
                .filter(|(_, v)| v.1 == Holds::Charge)
                .map(|(at, v)| (at, v.0))
                .collect(),
            first_tangents: self.varying.iter().map(|varying| varying.2).collect(),
            settings: self.settings,
            unknowns: self.unknowns,
            sources: self.sources,
            devices: self.devices,
            meters: self.meters,
            windings: self.windings,
            initial_voltages: self.initial_voltages,
            guesses: self.guesses,
            is_active: self.is_active,
            pattern,
            conductance,
            capacitance,
            diagonal,
            slope_stamps,
            offset_stamps,
            first_guess,
            initial_charges,
        })
    }

    fn stamps(&self, pattern: &mut Pattern) -> (Stamps, Stamps) {
        let [mut slopes, mut offsets]: [IndexMap<u32, Vec<_>>; 2] = Default::default();
        for (tangent, &(term, holds, _)) in (0..).zip(&self.varying) {
            for (slot, sign) in pattern.slots(term) {
                slopes.entry(slot).or_default().push((tangent, sign));
            }
            for (net, sign) in term.through.into_iter().zip([1.0, -1.0]) {
                if net != Net::GROUND && holds != Holds::Slope {
                    offsets.entry(net.0).or_default().push((tangent, sign));
                }
            }
        }
        (Rows::new(slopes), Rows::new(offsets))
    }

    fn initial_conditions(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut x, mut charges) = (vec![0.0; self.unknowns.len()], vec![0.0; self.unknowns.len()]);
        for &(net, volts) in
            self.guesses.iter().chain(&self.initial_voltages).filter(|at| at.0 != Net::GROUND)
        {
            x[net.index()] = volts;
        }
        for &(term, capacitance, initial) in &self.capacitances {
            let extra = initial.map_or(0.0, |initial| capacitance * (initial - across(term.control, &x)));
            charges[term.through[0].index()] += extra;
            charges[term.through[1].index()] -= extra;
        }
        (x, charges)
    }
}

impl Model {
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How many equations it has.
    #[inline]
    pub fn size(&self) -> usize {
        self.unknowns.len() - 1
    }

    /// For messages: "net `out`".
    pub(crate) fn describe(&self, unknown: usize) -> String {
        let Unknown { name, is_current, .. } = &self.unknowns[unknown];
        if *is_current { format!("the current of `{name}`") } else { format!("net `{name}`") }
    }
}

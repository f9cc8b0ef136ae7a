//! One step in time.
//!
//! The method is TR-BDF2: the trapezoidal rule to an inner point, then BDF2 to the end. It damps what is stiff, as
//! BDF2 does, but needs no history, so an edge costs only a very short backward Euler step. That step finds the
//! state of the switches, the voltages that jump and the new rates.

use twinstep_base::{Fault, Time};

use super::Solver;
use super::newton::{Failure, Problem};
use crate::devices::Position;
use crate::state::{Change, Loop};
use crate::stride::{INNER, Parabola, picos, seconds};

/// The weight of each stage's own rate, and of the two earlier rates in the last stage.
const OWN: f64 = INNER / 2.0;
const EARLIER: f64 = (1.0 - OWN) / 2.0;
/// The weights of the three rates in the estimate of the truncation error (Hosea and Shampine, 1996).
const ERROR: [f64; 3] = [(4.0 * EARLIER - 1.0) / 3.0, -1.0 / 3.0, 2.0 * OWN / 3.0];

const ITERATIONS: usize = 12;
const ITERATIONS_AT_EDGE: usize = 100;
const SHORTEST: Time = Time::from_picos(1);
/// In seconds: the longest step of all, and the longest that crosses an edge or a kink.
const LONGEST: f64 = 1e3;
const LONGEST_LEAP: f64 = 1e-8;
const MOST_CRAWLING: u32 = 100_000;
const MOST_GROWTH: f64 = 6.0;
/// Steps aim this far below what the error allows, and stand up to this far above it.
const AIM: f64 = 0.85;
const GRACE: f64 = 1.1;

fn span(seconds: f64) -> Time {
    Time::from_picos((seconds * 1e12 + 0.5) as i64 as u64).max(SHORTEST)
}

impl Solver<'_> {
    /// Replaces the stride with one that starts now.
    pub(super) fn step(&mut self) -> Result<(), Fault> {
        self.state.run_meters(self.model);
        let (now, state) = (self.state.now, &mut *self.state);
        let is_edge =
            state.is_cut || now != state.stride.start + state.stride.length || now >= state.next_corner;
        state.stride.restart_at(now);
        if self.model.size() == 0 {
            (state.stride.end, state.is_cut) = (Time::NEVER, false);
            state.apply_changes(self.model);
            return Ok(());
        }
        self.scratch.work.steps += 1;
        let stepped = if is_edge { self.cross_edge() } else { self.glide() };
        stepped.map_err(|failure| self.fault(failure, ""))?;
        let state = &mut *self.state;
        state.pace.crawling = if state.stride.length == SHORTEST { state.pace.crawling + 1 } else { 0 };
        if state.pace.crawling > MOST_CRAWLING {
            let slopes = state.pace.slopes.iter().map(|slope| slope.abs()).enumerate();
            let fastest = self.model.describe(slopes.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |at| at.0));
            return Err(Fault::new(format!(
                "the circuit does not converge: {fastest} changes faster than 1 ps resolves"
            )));
        }
        Ok(())
    }

    fn cross_edge(&mut self) -> Result<(), Failure> {
        let state = &mut *self.state;
        let mut signature = state.changes.last().map_or(0, |change| match change {
            Change::Tangent(index, tangent) => 2 * index + usize::from(tangent.conductance > 1e-6),
            Change::Source(index, _) => 3 * index,
            Change::Valve(index, is_enabled) => 2 * index + usize::from(*is_enabled),
        });
        state.apply_changes(self.model);
        state.is_cut = false;
        if state.now >= state.next_corner {
            state.next_corner = Time::NEVER;
            for (index, (piece, source)) in state.pieces.iter_mut().zip(&self.model.sources).enumerate() {
                if piece.end <= state.now {
                    *piece = source.1.piece(state.now);
                    signature += 1 + 5 * index + piece.index as usize % 5;
                }
                state.next_corner = state.next_corner.min(piece.end);
            }
        }
        state.pace.meet_edge(signature);
        let room = seconds(state.next_corner.min(state.now + span(1.0)) - state.now);
        self.scratch.factored = None;
        self.leap((self.state.pace.next.min(room) / 64.0).min(LONGEST_LEAP))
    }

    /// A backward Euler step, over which the unknowns read as they are at its end.
    fn leap(&mut self, wanted: f64) -> Result<(), Failure> {
        let mut length = span(wanted).min(self.state.next_corner - self.state.now);
        let alpha = loop {
            let (alpha, stride) = (1.0 / seconds(length), &mut self.state.stride);
            let [first, _, last] = &mut stride.x;
            last.copy_from_slice(first);
            self.scratch.drive.iter_mut().zip(&stride.q[0]).for_each(|(drive, q)| *drive = alpha * q);
            self.add_sources(seconds(length), 1.0);
            match self.solve(Problem {
                alpha,
                point: 2,
                iterations: ITERATIONS_AT_EDGE,
                throws: true,
                ..Problem::default()
            }) {
                Ok(()) => break alpha,
                Err(failure) if length == SHORTEST || matches!(failure, Failure::Fault(_)) => {
                    return Err(failure);
                }
                Err(_) => length = span(seconds(length) / 16.0),
            }
        };
        self.charge(2);
        let state = &mut *self.state;
        let ([first, inner, last], [q_first, q_inner, q_last]) = (&mut state.stride.x, &mut state.stride.q);
        first.copy_from_slice(last);
        inner.copy_from_slice(last);
        for (((rate, first), inner), last) in state.rates.iter_mut().zip(&*q_first).zip(q_inner).zip(&*q_last)
        {
            *rate = alpha * (last - first);
            *inner = first + INNER * (last - first);
        }
        state.pace.slopes.fill(0.0);
        (state.stride.length, state.stride.end) = (length, state.now + length);
        if state.now == Time::ZERO {
            self.find_loops(alpha);
        }
        Ok(())
    }

    /// The longest step that the sources and the settings allow, in seconds.
    fn longest(&self) -> f64 {
        let settings = &self.model.settings;
        // A long step damps an oscillator that has yet to start.
        let may_start = self.model.is_active && settings.stop.is_some_and(|stop| self.state.now < stop);
        let longest = settings.longest_step.min(if may_start { 5.0 * settings.resolution } else { LONGEST });
        let curves = self.model.sources.iter().zip(&self.state.pieces).filter(|(_, piece)| piece.is_curved);
        curves.fold(longest, |longest, (source, _)| longest.min(source.1.longest_step()))
    }

    /// A TR-BDF2 step, as long as its errors allow.
    fn glide(&mut self) -> Result<(), Failure> {
        let (longest, room) = (self.longest(), self.state.next_corner - self.state.now);
        let kink = LONGEST_LEAP.min(self.model.settings.resolution / 100.0);
        let (mut wanted, mut growth) = (self.state.pace.next.min(longest), MOST_GROWTH);
        let mut failed = Time::NEVER;
        loop {
            let length = match span(wanted) {
                length if length + Time::from_picos(length.picos() / 8) >= room => room,
                length if length + length > room => Time::from_picos(room.picos() / 2),
                length => length,
            };
            // Rounding must not bring back a length that has failed.
            let length = length.min(failed - SHORTEST).max(SHORTEST);
            let h = seconds(length);
            wanted = match self.attempt(h) {
                Err(fault @ Failure::Fault(_)) => return Err(fault),
                Err(_) if h <= kink || length == SHORTEST => return self.leap_kink(h),
                Err(_) => h / 6.0,
                Ok(()) => {
                    let allowed =
                        self.state.pace.judge(self.model, &self.state.stride, &self.scratch.error, h);
                    let both = allowed.by_truncation.min(allowed.by_bend);
                    if h <= GRACE * both {
                        self.check_finite(2)?;
                        self.accept(length, (AIM * both).min(growth * wanted.max(h)));
                        return Ok(());
                    }
                    if length == SHORTEST || h <= GRACE * kink.min(allowed.by_truncation) {
                        return self.leap_kink(h);
                    }
                    (AIM * allowed.by_truncation.min(allowed.by_bend.max(kink))).max(h / 20.0)
                }
            };
            (growth, failed) = (1.5, length);
            self.scratch.work.rejected += 1;
        }
    }

    /// Crosses a jump that no shorter step would smooth.
    fn leap_kink(&mut self, h: f64) -> Result<(), Failure> {
        self.state.pace.next = 2.0 * h;
        self.leap(h)
    }

    /// Fills the stride's inner and last points, and the estimate of their error.
    fn attempt(&mut self, h: f64) -> Result<(), Failure> {
        let alpha = 1.0 / (OWN * h);
        let problem = Problem { alpha, iterations: ITERATIONS, ..Problem::default() };
        let (size, guesses) = (self.state.rates.len(), !self.model.devices.are_straight());
        let state = &mut *self.state;
        let [first, inner, _] = &mut state.stride.x;
        if guesses {
            for ((inner, first), slope) in inner.iter_mut().zip(&*first).zip(&state.pace.slopes) {
                *inner = first + INNER * h * slope;
            }
            for gate in &self.model.devices.gates {
                gate.hold(first, inner, &mut state.tangents);
                self.scratch.factored = None;
            }
        }
        for ((drive, q), rate) in self.scratch.drive.iter_mut().zip(&state.stride.q[0]).zip(&state.rates) {
            *drive = alpha * q + rate;
        }
        self.add_sources(INNER * h, 1.0);
        self.solve(Problem { point: 1, ..problem })?;
        self.charge(1);

        let (state, scratch) = (&mut *self.state, &mut *self.scratch);
        let (q_first, q_inner, rates) =
            (&state.stride.q[0][..size], &state.stride.q[1][..size], &state.rates[..size]);
        let (inner_rates, drive) = (&mut scratch.rates[0][..size], &mut scratch.drive[..size]);
        for row in 0..size {
            inner_rates[row] = alpha * (q_inner[row] - q_first[row]) - rates[row];
            drive[row] = alpha * q_first[row] + EARLIER / OWN * (rates[row] + inner_rates[row]);
        }
        let [first, inner, last] = &mut state.stride.x;
        if guesses {
            for ((last, first), inner) in last.iter_mut().zip(&*first).zip(&*inner) {
                *last = first + (inner - first) * (1.0 / INNER);
            }
        }
        self.add_sources(h, 1.0);
        self.solve(Problem { point: 2, is_late: true, ..problem })?;
        self.charge(2);

        let (state, scratch) = (&*self.state, &mut *self.scratch);
        let (q_first, q_last, rates) =
            (&state.stride.q[0][..size], &state.stride.q[2][..size], &state.rates[..size]);
        let [inner_rates, last_rates] = scratch.rates.each_mut().map(|rates| &mut rates[..size]);
        let rhs = &mut scratch.rhs[..size];
        for row in 0..size {
            last_rates[row] =
                alpha * (q_last[row] - q_first[row]) - EARLIER / OWN * (rates[row] + inner_rates[row]);
            rhs[row] = (ERROR[0] * rates[row] + ERROR[1] * inner_rates[row] + ERROR[2] * last_rates[row])
                * (1.0 / OWN);
        }
        // Through the matrix, an error of charge becomes one of voltage, less what the circuit damps at once.
        scratch.factors.solve(rhs, &mut scratch.error);
        Ok(())
    }

    fn accept(&mut self, length: Time, next: f64) {
        let (state, devices, h) = (&mut *self.state, &self.model.devices, seconds(length));
        std::mem::swap(&mut state.rates, &mut self.scratch.rates[1]);
        // The same length again needs no new factorisation.
        state.pace.next = if devices.are_straight() && (h..1.25 * h).contains(&next) { h } else { next };
        state.pace.cover(&state.stride.x[2]);
        if let Some(kind) = state.pace.edge.take() {
            state.pace.after_edge[kind] = next.min(4.0 * h);
        }
        if !devices.are_straight() {
            let ([first, inner, last], per_second) = (&state.stride.x, 1.0 / h);
            for (((slope, first), inner), last) in
                state.pace.slopes.iter_mut().zip(first).zip(inner).zip(last)
            {
                *slope = Parabola::through([*first, *inner, *last]).slope(1.0) * per_second;
            }
        }
        let switches =
            devices.switches.iter().zip(&state.anchors.switches).filter(|pair| *pair.1 != Position::Disabled);
        let switches = switches.map(|(switch, position)| (&switch.level, *position == Position::On));
        let levels = switches.chain(devices.comparators.iter().zip(state.comparators.iter().copied()));
        let crossing =
            levels.filter_map(|(level, is_high)| level.crossing(is_high, &state.stride)).reduce(f64::min);
        let held = crossing
            .map_or(length, |fraction| Time::from_picos((fraction * picos(length)) as u64 + 1).min(length));
        (state.stride.length, state.stride.end) = (length, state.now + held);
        self.find_loops(1.0 / (OWN * h));
    }

    /// Finds the resistance of the loop that each winding's current takes through the circuit.
    fn find_loops(&mut self, alpha: f64) {
        let scratch = &mut *self.scratch;
        for ((winding, rotor), Loop { ohms, .. }) in self.model.windings.iter().zip(&mut self.state.loops) {
            scratch.rhs.fill(0.0);
            scratch.rhs[winding.branch.index()] = -1.0;
            scratch.factors.solve(&mut scratch.rhs, &mut scratch.error);
            let own = &self.state.tangents[winding.tangent];
            let impedance = 1.0 / scratch.error[winding.branch.index()].max(1e-15);
            let rotor = rotor.map(|rotor| &self.state.tangents[rotor.tangent]);
            let rotor = rotor.map_or(0.0, |rotor| 1.0 / (rotor.conductance + alpha * rotor.capacitance));
            *ohms = (impedance + alpha * own.capacitance - rotor).max(-own.conductance);
        }
    }
}

//! The flows at the end of a step.
//!
//! Newton's method on flows and heads together (Todini and Pilati's gradient method): each branch's loss
//! `q |q| / capacity²` is made linear about its flow, and the nodes' balances are solved for their heads. Unlike
//! `√Δh`, that loss is smooth where the flow stops. Around it is an active set: which tanks are empty or full,
//! and which way each branch passes.

use twinstep_base::Fault;

use crate::compartments::System;
use crate::network::Law;
use crate::{Model, NodeKind, State};

/// So many iterations switch every branch that seems wrong. That is quick but can go round in circles, so later
/// ones let the flows settle and switch only the first (Murty's rule).
const HASTY_ITERATIONS: usize = 30;
/// A flow that runs the wrong way out of an empty tank leaves no solution, so they do not wait for longer than this.
const PATIENCE: usize = 20;
const MOST_ITERATIONS: usize = 2000;
/// Whether the switching goes round in circles depends on where it starts. The first attempt starts from the last
/// step, and the others from rest, with each combination of three ways to go on.
const ATTEMPTS: usize = 8;
/// Flows are accepted when an iteration moves them by less than this share. What is left is its square.
const TOLERANCE: f64 = 1e-3;
/// Below this flow, in units of capacity (a drop of 1 pm), the loss is linear and so keeps a slope.
const CREEP: f64 = 1e-6;
/// A flow, in units of capacity, or a level that is only rounding.
const NOISE: f64 = 1e-14;
const TRACE: f64 = 1e-15;
/// No solution has a head this many times the highest source and all the pumps together.
const RUNAWAY: f64 = 100.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Regime {
    /// A boundary or a mass.
    #[default]
    Fixed,
    Junction,
    /// An empty tank. Its head is the suction that limits its outflow to what comes in; inflow falls freely.
    Dry,
    Wet,
    /// A full tank. Its head counts on past the brim, as a measure of what spills, but pushes no harder.
    Full,
}

#[derive(Clone, Copy, Default)]
struct Point {
    regime: Regime,
    head: f64,
    /// The head that drives liquid out of the node, and that which liquid coming in must overcome.
    driving: f64,
    opposing: f64,
}

#[derive(Clone, Copy, Default)]
struct Stream {
    /// The setting that `law` belongs to.
    setting: f64,
    law: Law,
    resistance: f64,
    /// 1 from `from` to `to`, -1 back, 0 shut.
    direction: f64,
    flow: f64,
    /// The flow, made linear: `predicted + slopes[0] Δhead(from) − slopes[1] Δhead(to)`.
    predicted: f64,
    slopes: [f64; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Switch {
    /// Heads mean little until the flows have settled, so until then they open nothing.
    ShutAll,
    All,
    First,
}

pub struct Scratch {
    points: Vec<Point>,
    streams: Vec<Stream>,
    /// In metres: the highest source and all the pumps together.
    reach: f64,
    attempt: usize,
}

impl Scratch {
    pub fn new(model: &Model) -> Scratch {
        let network = model.network();
        Scratch {
            points: vec![Point::default(); network.nodes.len()],
            streams: vec![Stream::default(); network.branches.len()],
            reach: 0.0,
            attempt: 0,
        }
    }
}

/// Sets each branch's flow and each node's head, and leaves the state as it was if they do not settle.
pub fn solve(
    model: &Model,
    state: &mut State,
    scratch: &mut Scratch,
    system: &mut System,
    dt: f64,
) -> Result<(), Fault> {
    let mut restless = 0;
    for attempt in 0..ATTEMPTS {
        scratch.start(model, state, attempt);
        match settle(model, state, scratch, system, dt) {
            Ok(()) => {
                scratch.finish(state);
                return Ok(());
            }
            Err(branch) => restless = branch,
        }
    }
    let id = model.network().branches.get(restless).map_or("", |branch| &branch.id);
    Err(Fault::new(format!("the flow through `{id}` does not converge")).on(id))
}

/// The error is a branch that is still changing.
fn settle(
    model: &Model,
    state: &State,
    scratch: &mut Scratch,
    system: &mut System,
    dt: f64,
) -> Result<(), usize> {
    let (mut restless, mut waited) = (0, 0);
    for iteration in 0..MOST_ITERATIONS {
        scratch.linearise(model, state, system, dt);
        system.solve(&model.pattern);
        let has_same_regimes = scratch.move_heads(model, &system.values);
        // Flows that follow a tank past its bottom or brim can swing it back, and so on for ever.
        let is_held = !has_same_regimes && scratch.attempt % 2 == 1;
        let unsettled = if is_held { None } else { scratch.move_flows(model, &system.values, dt) };
        let is_settled = has_same_regimes && unsettled.is_none();
        let switched = match (iteration < HASTY_ITERATIONS, is_settled) {
            (true, true) => scratch.switch(model, Switch::All),
            (false, true) => scratch.switch(model, Switch::First),
            (false, false) if waited < PATIENCE => None,
            (_, false) => scratch.switch(model, Switch::ShutAll),
        };
        if is_settled && switched.is_none() {
            return Ok(());
        }
        waited = if switched.is_some() { 0 } else { waited + 1 };
        restless = switched.or(unsettled).unwrap_or(restless);
    }
    Err(restless)
}

impl Point {
    fn place(&mut self, elevation: f64, kind: NodeKind) {
        self.driving = match (self.regime, kind) {
            (Regime::Full, NodeKind::Tank { height, .. }) => elevation + height,
            _ => elevation + self.head,
        };
        self.opposing = if self.regime == Regime::Dry { elevation } else { self.driving };
    }

    /// The slope of `driving`, or else of `opposing`, against `head`.
    fn slope(&self, is_driving: bool) -> f64 {
        f64::from(
            matches!(self.regime, Regime::Junction | Regime::Wet)
                || (is_driving && self.regime == Regime::Dry),
        )
    }
}

impl Stream {
    /// Towards a small flow the tangent only halves the gap. This is where the law itself meets the rest of the
    /// network, taken as a line through the tangent's answer `flow` that loses `give` metres for each m³/s.
    fn flow_against(&self, flow: f64, slope: f64, give: f64) -> f64 {
        let drop = self.resistance * (self.flow.abs() * self.flow + slope * (flow - self.flow));
        let source = drop + give * flow;
        2.0 * source
            / (give + (give * give + 4.0 * self.resistance * source.abs()).sqrt()).max(f64::MIN_POSITIVE)
    }
}

impl Scratch {
    fn start(&mut self, model: &Model, state: &State, attempt: usize) {
        let network = model.network();
        self.reach = 1.0;
        for ((point, node), now) in self.points.iter_mut().zip(&network.nodes).zip(&state.nodes) {
            (point.regime, point.head) = match node.kind {
                NodeKind::Tank { .. } if now.head < 0.0 && now.volume == 0.0 => (Regime::Dry, now.head),
                NodeKind::Tank { area, height, .. } if now.volume >= area * height => (Regime::Full, height),
                NodeKind::Tank { area, .. } => (Regime::Wet, now.volume / area),
                NodeKind::Junction { .. } => (Regime::Junction, now.head),
                NodeKind::Boundary | NodeKind::Mass => (Regime::Fixed, now.head),
            };
            if attempt > 0 && matches!(point.regime, Regime::Dry | Regime::Junction) {
                point.head = 0.0;
            }
            point.place(node.elevation, node.kind);
            let source = if point.regime == Regime::Junction { node.elevation } else { point.opposing };
            self.reach = self.reach.max(source.abs());
        }
        for ((stream, branch), now) in self.streams.iter_mut().zip(&network.branches).zip(&state.branches) {
            if stream.setting != now.setting {
                (stream.setting, stream.law) = (now.setting, branch.device.law(now.setting));
                stream.resistance = 1.0 / (stream.law.capacity * stream.law.capacity);
            }
            self.reach += stream.law.lift;
            stream.flow = if stream.law.capacity > 0.0 && attempt == 0 { now.flow } else { 0.0 };
            stream.direction = if stream.flow == 0.0 { 0.0 } else { stream.flow.signum() };
        }
        self.attempt = attempt;
        self.switch(model, if attempt < ATTEMPTS / 2 { Switch::All } else { Switch::First });
    }

    /// Shuts branches whose flow has turned where it cannot, opens those that the heads drive, and names one.
    fn switch(&mut self, model: &Model, which: Switch) -> Option<usize> {
        let mut switched = None;
        let branches = &model.network().branches;
        for place in 0..branches.len() {
            let index = if self.attempt % 4 >= 2 { branches.len() - 1 - place } else { place };
            let (stream, branch) = (&mut self.streams[index], &branches[index]);
            if stream.flow * stream.direction > 0.0 || stream.law.capacity == 0.0 {
                continue;
            }
            let (from, to) = (&self.points[branch.from], &self.points[branch.to]);
            let forward = from.driving - to.opposing + stream.law.lift;
            let backward = if branch.one_way { 0.0 } else { to.driving - from.opposing - stream.law.lift };
            let drop = forward.max(backward);
            let is_driven = drop > CREEP * CREEP * (1.0 + from.driving.abs());
            if stream.flow != 0.0 {
                (stream.direction, stream.flow) = (0.0, 0.0);
            } else if stream.direction == 0.0 && is_driven && which != Switch::ShutAll {
                stream.direction = if forward > backward { 1.0 } else { -1.0 };
                stream.flow = stream.direction * stream.law.capacity * drop.sqrt();
            } else {
                continue;
            }
            switched = Some(index);
            if which == Switch::First {
                break;
            }
        }
        switched
    }

    /// The balance of each node, in m³/s, for the change in its head.
    fn linearise(&mut self, model: &Model, state: &State, system: &mut System, dt: f64) {
        let (network, rate) = (model.network(), 1.0 / dt);
        system.clear();
        for (index, (point, node)) in self.points.iter().zip(&network.nodes).enumerate() {
            if let NodeKind::Tank { area, .. } = node.kind {
                // An empty tank keeps a trace of storage, so that its head rises if nothing else takes its inflow.
                let (storage, level) =
                    if point.regime == Regime::Dry { (TRACE, 0.0) } else { (1.0, point.head) };
                system.keep(index, storage * area * rate);
                system.values[index] = (state.nodes[index].volume - area * level) * rate;
            }
        }
        for ((stream, branch), routes) in
            self.streams.iter_mut().zip(&network.branches).zip(&model.branch_routes)
        {
            if stream.direction == 0.0 {
                continue;
            }
            let (from, to) = (&self.points[branch.from], &self.points[branch.to]);
            let is_forward = stream.direction > 0.0;
            let drop = if is_forward { from.driving - to.opposing } else { from.opposing - to.driving };
            let (size, creep) = (stream.flow.abs(), CREEP * stream.law.capacity);
            let loss = stream.resistance * size.max(creep) * stream.flow;
            let conductance = 1.0 / (stream.resistance * if size > creep { 2.0 * size } else { creep });
            stream.predicted = stream.flow + (drop + stream.law.lift - loss) * conductance;
            stream.slopes = [conductance * from.slope(is_forward), conductance * to.slope(!is_forward)];
            system.carry(routes[0], stream.slopes[0]);
            system.carry(routes[1], stream.slopes[1]);
            system.values[branch.from] -= stream.predicted;
            system.values[branch.to] += stream.predicted;
        }
    }

    /// A tank's head stops at its bottom or brim and changes regime there. True if none did.
    fn move_heads(&mut self, model: &Model, changes: &[f64]) -> bool {
        let mut has_same_regimes = true;
        for ((point, node), change) in self.points.iter_mut().zip(&model.network().nodes).zip(changes) {
            // Where nothing holds a head, it would run off so far that no digits are left for the drops around it.
            let is_free = point.regime == Regime::Junction || (point.regime == Regime::Dry && *change < 0.0);
            if is_free && (point.head + change).abs() > point.head.abs() + RUNAWAY * self.reach {
                has_same_regimes = false;
                continue;
            }
            point.head += change;
            if let NodeKind::Tank { height, .. } = node.kind {
                let before = point.regime;
                (point.regime, point.head) = match before {
                    Regime::Dry if point.head > NOISE => (Regime::Wet, 0.0),
                    Regime::Wet if point.head < -NOISE * height => (Regime::Dry, 0.0),
                    Regime::Wet if point.head > height * (1.0 + NOISE) => (Regime::Full, height),
                    Regime::Full if point.head < height * (1.0 - NOISE) => (Regime::Wet, height),
                    _ => (before, point.head),
                };
                has_same_regimes &= point.regime == before;
            }
            point.place(node.elevation, node.kind);
        }
        has_same_regimes
    }

    /// Names a branch whose flow has yet to settle.
    fn move_flows(&mut self, model: &Model, changes: &[f64], dt: f64) -> Option<usize> {
        let mut restless = None;
        // The most by which a node's head gives way, for each m³/s that is drawn from it.
        let give = |node: usize| match (self.points[node].regime, model.network().nodes[node].kind) {
            (Regime::Wet, NodeKind::Tank { area, .. }) => Some(dt / area),
            (Regime::Fixed | Regime::Full, _) => Some(0.0),
            _ => None,
        };
        for (index, (stream, branch)) in self.streams.iter_mut().zip(&model.network().branches).enumerate() {
            if stream.direction == 0.0 {
                continue;
            }
            let pushed = stream.slopes[0] * changes[branch.from];
            let mut flow = stream.predicted + pushed - stream.slopes[1] * changes[branch.to];
            // A flow that is the small difference of large terms would carry their rounding into the balance.
            let is_cancelled =
                stream.predicted.abs() + pushed.abs() > 10.0 * (flow.abs() + stream.law.capacity);
            if is_cancelled
                || (flow - stream.flow).abs() > TOLERANCE * flow.abs() + CREEP * stream.law.capacity
            {
                restless = Some(index);
                // From a small flow the tangent overshoots far. The law's own flow at that drop is much nearer.
                let slope = (2.0 * stream.flow.abs()).max(CREEP * stream.law.capacity);
                if flow.abs() > 2.0 * slope {
                    flow = (flow.abs() * slope).sqrt().copysign(flow);
                } else if let (Some(from), Some(to)) = (give(branch.from), give(branch.to)) {
                    flow = stream.flow_against(flow, slope, from + to);
                }
            }
            stream.flow = if flow.abs() <= NOISE * stream.law.capacity { 0.0 } else { flow };
            let is_dry = |node: usize| self.points[node].regime == Regime::Dry;
            if stream.flow * stream.direction < 0.0
                && !(branch.one_way || is_dry(branch.from) || is_dry(branch.to))
            {
                stream.direction = -stream.direction;
            }
        }
        restless
    }

    fn finish(&self, state: &mut State) {
        for (now, point) in state.nodes.iter_mut().zip(&self.points) {
            now.head = if point.regime == Regime::Wet { point.head.max(0.0) } else { point.head };
        }
        for (now, stream) in state.branches.iter_mut().zip(&self.streams) {
            now.flow = stream.flow;
        }
    }
}

//! Bodies that joints and gears tie together, and how they move when one joint does.
//!
//! The unknowns are the rates of all joints. Each joint that closes a loop adds six equations and each gear one.
//! Of all the motions that meet them the smallest is taken, so a joint that nothing forces stays still.

use std::collections::VecDeque;

use twinstep_mech::{BodyId, BodyKind, JointId, JointKind, Model, Spatial, State, Vec3};

/// An equation whose remainder is below this share of it follows from the others.
const DEPENDENT: f64 = 1e-6;

#[derive(Clone, Debug)]
struct Member {
    joint: JointId,
    /// Its first unknown.
    column: usize,
    /// The places in `bodies` of its `body` and `body2`. `None` is the ground.
    ends: [Option<usize>; 2],
    /// The end that it adds to the spanning tree. `None` if it closes a loop.
    adds: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Mechanism {
    pub bodies: Vec<BodyId>,
    members: Vec<Member>,
    pub couplings: Vec<usize>,
    /// Those that move it, by their places in the list of all.
    pub drives: Vec<usize>,
    columns: usize,
    /// The shortest link. Slides are counted in it, so that they compare with turns.
    pub length: f64,
}

/// The joints at each body, and the gears at each joint.
pub(super) struct Graph<'a> {
    pub engine: &'a Model,
    joints_at: Vec<Vec<JointId>>,
    couplings_at: Vec<Vec<usize>>,
}

impl<'a> Graph<'a> {
    pub fn new(engine: &'a Model) -> Graph<'a> {
        let (joints_at, couplings_at) =
            (vec![vec![]; engine.starts.len()], vec![vec![]; engine.joints.len()]);
        let mut graph = Graph { engine, joints_at, couplings_at };
        for joint in (0..engine.joints.len() as u32).map(JointId) {
            graph
                .ends(joint)
                .into_iter()
                .flatten()
                .for_each(|body| graph.joints_at[body.index()].push(joint));
        }
        for (index, coupling) in engine.couplings.iter().enumerate() {
            coupling.terms.iter().for_each(|(joint, _)| graph.couplings_at[joint.index()].push(index));
        }
        graph
    }

    /// `body` and `body2`, where they are dynamic.
    fn ends(&self, joint: JointId) -> [Option<BodyId>; 2] {
        let (engine, def) = (self.engine, &self.engine.joint(joint).def);
        let is_dynamic =
            |body: &BodyId| engine.form(engine.starts[body.index()].form).def.kind == BodyKind::Dynamic;
        [Some(def.body), def.body2].map(|body| body.filter(is_dynamic))
    }

    fn geared_to(&self, joint: JointId) -> impl Iterator<Item = JointId> {
        let terms = self.couplings_at[joint.index()]
            .iter()
            .flat_map(|&coupling| &self.engine.couplings[coupling].terms);
        terms.map(|(joint, _)| *joint)
    }

    /// What can be reached from `first` without entering `barred`, by the joints of each body and by `further`.
    fn flood<I: Iterator<Item = JointId>>(
        &self,
        first: BodyId,
        barred: Option<BodyId>,
        further: impl Fn(JointId) -> I,
    ) -> Vec<BodyId> {
        let mut found = indexmap::IndexSet::from([first]);
        let mut next = 0;
        while let Some(&body) = found.get_index(next) {
            let joints = self.joints_at[body.index()].iter().flat_map(|&joint| further(joint).chain([joint]));
            found.extend(
                joints.flat_map(|joint| self.ends(joint)).flatten().filter(|&body| Some(body) != barred),
            );
            next += 1;
        }
        found.into_iter().collect()
    }

    /// The bodies whose load a drive on `joint` feels: those on its free side, and those that it turns by gears.
    pub fn carried_by(&self, joint: JointId) -> Vec<BodyId> {
        let [body, body2] = self.ends(joint);
        let is_grounded = |first, barred| {
            let side = self.flood(first, barred, |_| std::iter::empty());
            side.iter()
                .flat_map(|body| &self.joints_at[body.index()])
                .any(|&it| it != joint && self.ends(it).contains(&None))
        };
        match (body, body2) {
            (Some(body), Some(other)) if is_grounded(body, body2) && !is_grounded(other, Some(body)) => {
                self.flood(other, Some(body), |joint| self.geared_to(joint))
            }
            _ => body
                .or(body2)
                .map_or(vec![], |first| self.flood(first, body.and(body2), |joint| self.geared_to(joint))),
        }
    }

    pub fn mechanism_of(&self, joint: JointId) -> Mechanism {
        let Some(first) = self.ends(joint).into_iter().flatten().next() else { return Mechanism::default() };
        let bodies: indexmap::IndexSet<BodyId> =
            self.flood(first, None, |joint| self.geared_to(joint)).into_iter().collect();
        let joints: indexmap::IndexSet<JointId> =
            bodies.iter().flat_map(|body| &self.joints_at[body.index()]).copied().collect();
        let mut mechanism = Mechanism::default();
        // A spanning tree, from the ground if it has one. What floats is held still at its heaviest body.
        let mass =
            |&place: &usize| self.engine.form(self.engine.starts[bodies[place].index()].form).def.mass.mass;
        let mut queue: VecDeque<JointId> =
            joints.iter().copied().filter(|&joint| self.ends(joint).contains(&None)).collect();
        let (mut is_reached, mut is_taken) = (vec![false; bodies.len()], vec![false; joints.len()]);
        loop {
            while let Some(joint) = queue.pop_front() {
                if std::mem::replace(&mut is_taken[joints.get_index_of(&joint).unwrap_or_default()], true) {
                    continue;
                }
                let ends = self.ends(joint).map(|body| bodies.get_index_of(&body?));
                let adds = ends.iter().position(|end| end.is_some_and(|place| !is_reached[place]));
                if let Some(place) = adds.and_then(|end| ends[end]) {
                    is_reached[place] = true;
                    queue.extend(&self.joints_at[bodies[place].index()]);
                }
                mechanism.members.push(Member { joint, column: mechanism.columns, ends, adds });
                mechanism.columns += freedoms(self.engine.joint(joint).def.kind);
            }
            let left = (0..bodies.len()).filter(|&place| !is_reached[place]);
            let Some(root) = left.max_by(|a, b| mass(a).total_cmp(&mass(b))) else { break };
            is_reached[root] = true;
            queue.extend(&self.joints_at[bodies[root].index()]);
        }
        mechanism.couplings =
            joints.iter().flat_map(|joint| &self.couplings_at[joint.index()]).copied().collect();
        mechanism.couplings.sort_unstable();
        mechanism.couplings.dedup();
        mechanism.length =
            bodies.iter().filter_map(|&body| self.shortest_link(body)).reduce(f64::min).unwrap_or(1.0);
        Mechanism { bodies: bodies.into_iter().collect(), ..mechanism }
    }

    /// The least distance between the pivots of a body, across their axes.
    fn shortest_link(&self, body: BodyId) -> Option<f64> {
        let defs = self.joints_at[body.index()].iter().map(|&joint| &self.engine.joint(joint).def);
        let pivots: Vec<_> =
            defs.filter(|def| matches!(def.kind, JointKind::Hinge { .. } | JointKind::Ball)).collect();
        let distances = pivots.windows(2).map(|pair| match (pair[0].kind, pair[1].anchor - pair[0].anchor) {
            (JointKind::Hinge { axis }, apart) => apart.cross(axis).length(),
            (_, apart) => apart.length(),
        });
        distances.filter(|&distance| distance > 1e-5).reduce(f64::min)
    }
}

fn freedoms(kind: JointKind) -> usize {
    match kind {
        JointKind::Fixed => 0,
        JointKind::Hinge { .. } | JointKind::Slider { .. } => 1,
        JointKind::Ball => 3,
        JointKind::Pin { .. } => 6,
        JointKind::Custom { slides, turns } => {
            slides.iter().chain(&turns).filter(|is_free| **is_free).count()
        }
    }
}

impl Mechanism {
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.members.iter().map(|member| member.joint)
    }

    pub fn has_loop(&self) -> bool {
        self.members.iter().any(|member| member.adds.is_none())
    }

    /// Whether no joint holds it to the ground.
    pub fn floats(&self) -> bool {
        self.members.iter().all(|member| !member.ends.contains(&None))
    }

    /// The mechanism as it stands, with the gears that `counts` accepts.
    pub fn posed<'a>(
        &'a self,
        engine: &'a Model,
        state: &State,
        counts: impl Fn(&twinstep_mech::Coupling) -> bool,
    ) -> Posed<'a> {
        let origin = self.bodies.first().map_or(Vec3::ZERO, |&body| state.body(body).pose.translation);
        let mut twists = Vec::with_capacity(self.columns);
        self.joints().for_each(|joint| add_twists(engine, state, joint, (origin, self.length), &mut twists));
        let mut posed = Posed { mechanism: self, engine, origin, twists, equations: vec![] };
        if self.has_loop() {
            let unit = |column| (0..self.columns).map(|other| f64::from(other == column)).collect::<Vec<_>>();
            let misses: Vec<Vec<Spatial>> =
                (0..self.columns).map(|column| posed.motions(&unit(column)).1).collect();
            for (closing, part) in (0..misses.first().map_or(0, Vec::len))
                .flat_map(|closing| (0..6).map(move |part| (closing, part)))
            {
                let entry = |miss: Spatial| {
                    if part < 3 { miss.angular[part] } else { miss.linear[part - 3] / self.length }
                };
                posed.require(misses.iter().map(|misses| entry(misses[closing])).collect(), 0.0);
            }
        }
        for coupling in
            self.couplings.iter().map(|&index| &engine.couplings[index]).filter(|coupling| counts(coupling))
        {
            posed.require(posed.row(&coupling.terms), 0.0);
        }
        posed
    }
}

/// The motion of `body` relative to `body2`, at `origin`, for a unit rate of each freedom of a joint.
fn add_twists(
    engine: &Model,
    state: &State,
    id: JointId,
    (origin, length): (Vec3, f64),
    twists: &mut Vec<Spatial>,
) {
    let joint = engine.joint(id);
    let frame = state.body(joint.def.body).pose * joint.frame;
    let base = joint.def.body2.map_or(joint.frame2, |body| state.body(body).pose * joint.frame2);
    let turn = |axis: Vec3, through: Vec3| Spatial::angular(axis).motion_at(origin - through);
    let slide = |axis: Vec3| Spatial::linear(base.rotation * axis * length);
    match joint.def.kind {
        JointKind::Fixed => {}
        JointKind::Hinge { axis } => twists.push(turn(base.rotation * axis, frame.translation)),
        JointKind::Slider { axis } => twists.push(slide(axis)),
        JointKind::Ball => twists.extend(Vec3::AXES.map(|axis| turn(axis, frame.translation))),
        JointKind::Pin { .. } => twists
            .extend([base, frame].iter().flat_map(|end| Vec3::AXES.map(|axis| turn(axis, end.translation)))),
        JointKind::Custom { slides, turns } => {
            let chosen = |flags: [bool; 3]| {
                Vec3::AXES.into_iter().zip(flags).filter_map(|(axis, is_free)| is_free.then_some(axis))
            };
            twists.extend(chosen(slides).map(slide));
            // Of a cardan joint's two axes, the second turns with the body.
            let carrier =
                |place| if place == 1 && chosen(turns).count() == 2 { frame.rotation } else { base.rotation };
            twists.extend(
                chosen(turns).enumerate().map(|(place, axis)| turn(carrier(place) * axis, frame.translation)),
            );
        }
    }
}

/// A mechanism in one pose, and what has been required of its rates.
#[derive(Clone)]
pub(super) struct Posed<'a> {
    mechanism: &'a Mechanism,
    engine: &'a Model,
    /// The point at which motions are told.
    pub origin: Vec3,
    twists: Vec<Spatial>,
    /// Orthonormal rows, each with its right-hand side.
    equations: Vec<(Vec<f64>, f64)>,
}

impl Posed<'_> {
    fn row(&self, terms: &[(JointId, f64)]) -> Vec<f64> {
        let mut row = vec![0.0; self.mechanism.columns];
        for member in &self.mechanism.members {
            for (_, factor) in terms.iter().filter(|(joint, _)| *joint == member.joint) {
                let is_slider = matches!(self.engine.joint(member.joint).def.kind, JointKind::Slider { .. });
                row[member.column] += factor * if is_slider { self.mechanism.length } else { 1.0 };
            }
        }
        row
    }

    /// Gram-Schmidt. False if the row follows from the earlier ones, and is dropped.
    fn require(&mut self, mut row: Vec<f64>, mut value: f64) -> bool {
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let size = dot(&row, &row).sqrt();
        for (known, known_value) in &self.equations {
            let share = dot(&row, known);
            row.iter_mut().zip(known).for_each(|(entry, known)| *entry -= share * known);
            value -= share * known_value;
        }
        let left = dot(&row, &row).sqrt();
        let is_new = left > DEPENDENT * size && left > 1e-9;
        if is_new {
            row.iter_mut().for_each(|entry| *entry /= left);
            self.equations.push((row, value / left));
        }
        is_new
    }

    /// Requires a hinge or a slider to move at `rate`. False if its rate is already decided.
    pub fn drive(&mut self, joint: JointId, rate: f64) -> bool {
        self.require(self.row(&[(joint, 1.0)]), rate)
    }

    fn rates(&self) -> Vec<f64> {
        let mut rates = vec![0.0; self.mechanism.columns];
        for (row, value) in &self.equations {
            rates.iter_mut().zip(row).for_each(|(rate, entry)| *rate += value * entry);
        }
        rates
    }

    /// The motion of each body, and by how much each loop fails to close.
    fn motions(&self, rates: &[f64]) -> (Vec<Spatial>, Vec<Spatial>) {
        let (mut motions, mut misses) = (vec![Spatial::ZERO; self.mechanism.bodies.len()], vec![]);
        for member in &self.mechanism.members {
            let columns = member.column..member.column + freedoms(self.engine.joint(member.joint).def.kind);
            let own = columns.fold(Spatial::ZERO, |sum, column| sum + self.twists[column] * rates[column]);
            let [body, body2] = member.ends.map(|end| end.map_or(Spatial::ZERO, |place| motions[place]));
            match (member.adds, member.ends) {
                (Some(0), [Some(place), _]) => motions[place] = body2 + own,
                (Some(_), [_, Some(place)]) => motions[place] = body - own,
                _ => misses.push(body - body2 - own),
            }
        }
        (motions, misses)
    }

    /// The motions of the bodies under some more requirements, which are then forgotten.
    pub fn supposing(&mut self, require: impl FnOnce(&mut Self)) -> Vec<Spatial> {
        let known = self.equations.len();
        require(self);
        let motions = self.body_motions();
        self.equations.truncate(known);
        motions
    }

    /// The smallest motion that meets all requirements, for each of the mechanism's bodies.
    pub fn body_motions(&self) -> Vec<Spatial> {
        self.motions(&self.rates()).0
    }
}

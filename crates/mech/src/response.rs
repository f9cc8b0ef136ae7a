//! Moving a body from outside a step, as its mass and its tree of joints allow.

use smallvec::SmallVec;

use crate::algebra::{Spatial, Vec3, drifted};
use crate::dynamics::{Mover, Substep, TreeWork, move_tree};
use crate::model::Tree;
use crate::{Body, BodyId, Model, State};

/// In radians or metres: a shift of a coordinate that leaves the inertia of its tree much the same.
const SMALL_SHIFT: f64 = 0.02;

/// How a body's motion changes with an impulse on it, both about its centre of mass: a column for each unit impulse.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Response([Spatial; 6]);

fn unit_loads() -> [Spatial; 6] {
    std::array::from_fn(|k| {
        if k < 3 { Spatial::linear(Vec3::AXES[k]) } else { Spatial::angular(Vec3::AXES[k - 3]) }
    })
}

impl Response {
    #[inline]
    pub fn to(&self, load: Spatial) -> Spatial {
        let Spatial { linear: f, angular: t } = load;
        let [a, b, c, d, e, g] = self.0;
        a * f.x + b * f.y + c * f.z + d * t.x + e * t.y + g * t.z
    }
}

/// Works out responses. Rows, such as pins and drives of limited effort, are left to the next step.
#[derive(Default)]
pub(crate) struct Responder {
    trees: Vec<Option<TreeWork>>,
    movers: Vec<Mover>,
    /// `L⁻¹ Jᵀ` for the six unit loads.
    efforts: Vec<[f64; 6]>,
    change: Vec<f64>,
}

impl Responder {
    /// `None` for a body that nothing can move.
    pub fn response(&mut self, model: &Model, state: &State, id: BodyId) -> Option<Response> {
        let body = Some(state.body(id)).filter(|body| body.is_dynamic())?;
        if self.whiten(model, state, id).is_none() {
            return Some(Response(unit_loads().map(|load| free_response(body, load))));
        }
        let column = |k: usize| {
            let entry = |row: usize| self.efforts.iter().map(|effort| effort[row] * effort[k]).sum();
            Spatial {
                linear: Vec3::new(entry(0), entry(1), entry(2)),
                angular: Vec3::new(entry(3), entry(4), entry(5)),
            }
        };
        self.efforts.iter().any(|effort| *effort != [0.0; 6]).then(|| Response(std::array::from_fn(column)))
    }

    /// Gives a body an impulse, and moves it as far as another, `drift`, would in a second.
    pub fn nudge(&mut self, model: &Model, state: &mut State, id: BodyId, impulse: Spatial, drift: Spatial) {
        state.wake(id);
        let Some(index) = self.whiten(model, state, id) else {
            let body = &mut state.bodies[id.index()];
            body.motion += free_response(body, impulse);
            return shift_free(model, body, free_response(body, drift));
        };
        let tree = &model.trees[index];
        self.spread(index, impulse);
        state.dofs[tree.dofs.clone()]
            .iter_mut()
            .zip(&self.change)
            .for_each(|(dof, change)| dof.velocity += change);
        self.spread(index, drift);
        if self.change.iter().all(|shift| shift.abs() <= SMALL_SHIFT) {
            return shift_tree(model, tree, state, &mut self.change);
        }
        // In another posture the same speeds can have far more energy.
        move_tree(model, tree, state, 0.0);
        let before = kinetic_energy(model, tree, state);
        shift_tree(model, tree, state, &mut self.change);
        let after = kinetic_energy(model, tree, state);
        if after > before {
            let kept = (before / after).sqrt();
            state.dofs[tree.dofs.clone()].iter_mut().for_each(|dof| dof.velocity *= kept);
            move_tree(model, tree, state, 0.0);
        }
    }

    /// Fills `efforts` and gives the body's tree, if it has one.
    fn whiten(&mut self, model: &Model, state: &State, id: BodyId) -> Option<usize> {
        let link = model.link_of(id)?;
        let index = model.links[link].tree as usize;
        let (tree, step) = (&model.trees[index], model.settings.step);
        self.trees.resize(model.trees.len(), None);
        self.movers.resize(model.starts.len(), Mover::default());
        let work = self.trees[index].get_or_insert_with(|| TreeWork::new(model, tree));
        work.prepare(
            model,
            tree,
            state,
            &Substep::new(0.0, step.min(model.settings.max_substep), step),
            &mut self.movers,
        );
        self.efforts.clear();
        self.efforts.resize(work.size().next_multiple_of(6), [0.0; 6]);
        work.whiten(link - tree.links.start, state.body(id).pose.translation, &unit_loads(), |block, j| {
            (0..6).for_each(|i| self.efforts[6 * block + i] = j.map(|row| row[i]));
        });
        Some(index)
    }

    /// Fills `change` with what a load does to each coordinate.
    fn spread(&mut self, tree: usize, load: Spatial) {
        let parts = unit_loads().map(|unit| unit.dot(load));
        self.change.clear();
        self.change.extend(self.efforts.iter().map(|effort| crate::solver::dot(effort, &parts)));
        self.trees[tree].iter_mut().for_each(|work| work.unwhiten(&mut self.change));
    }
}

fn kinetic_energy(model: &Model, tree: &Tree, state: &State) -> f64 {
    model.links[tree.links.clone()].iter().map(|link| state.body(link.body).kinetic_energy()).sum()
}

fn free_response(body: &Body, load: Spatial) -> Spatial {
    let angular = body.pose.rotation * (body.pose.inverse_transform_vector(load.angular) / body.moments);
    Spatial { angular, linear: load.linear / body.mass }
}

/// Its spin turns with it, which keeps its energy.
pub(crate) fn shift_free(model: &Model, body: &mut Body, shift: Spatial) {
    let spin = body.pose.inverse_transform_vector(body.motion.angular);
    body.swept += model.form(body.form).sweep_speed(&body.pose, &shift);
    body.pose = drifted(&body.pose, shift, 1.0);
    body.motion.angular = body.pose.rotation * spin;
}

/// Adds `shift` to the coordinates, which keep their speeds, and spends it.
pub(crate) fn shift_tree(model: &Model, tree: &Tree, state: &mut State, shift: &mut [f64]) {
    let links = &model.links[tree.links.clone()];
    let accelerations: SmallVec<[Spatial; 16]> =
        links.iter().map(|link| state.body(link.body).acceleration).collect();
    for time in [1.0, 0.0] {
        let dofs = state.dofs[tree.dofs.clone()].iter_mut();
        dofs.zip(shift.iter_mut()).for_each(|(dof, other)| std::mem::swap(&mut dof.velocity, other));
        move_tree(model, tree, state, time);
    }
    links
        .iter()
        .zip(accelerations)
        .for_each(|(link, was)| state.bodies[link.body.index()].acceleration = was);
}

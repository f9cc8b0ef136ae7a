//! All that never changes during a run.

mod form;
mod joint;
mod tree;

use std::collections::BTreeMap;

pub use form::{BodyKind, Form, FormDef, Sector};
pub use joint::{Coupling, Joint, JointDef, JointKind, Spring};
pub(crate) use joint::{Freedom, Turn};
pub(crate) use tree::{Link, Tree};

use crate::algebra::{Pose, Spatial, Vec3};
use crate::{BodyId, CouplingId, FormId, JointId};

/// How hard a step works. The defaults serve from a 5 mm part to a 2 t pallet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Seconds that one call of [`crate::step`] advances.
    pub step: f64,
    /// An island whose acceleration is changing takes substeps no longer than this.
    pub max_substep: f64,
    /// The error allowed in an acceleration, in m/s².
    pub tolerance: f64,
    /// Gauss-Seidel sweeps before Newton's method takes over.
    pub sweeps: u32,
    /// Whether islands that rest, or ride at a steady speed, stop being solved.
    pub sleep: bool,
    /// Loose parts that tumble together in at least this number are solved as a heap.
    pub heap_size: usize,
    /// Chooses the compliant engine, and its substeps for each contact time.
    pub substeps_per_contact: Option<u32>,
}

impl Settings {
    pub fn with_step(step: f64) -> Settings {
        Settings {
            step,
            max_substep: 1e-3,
            tolerance: 1e-3,
            sweeps: 12,
            sleep: true,
            heap_size: 12,
            substeps_per_contact: None,
        }
    }

    /// Into how many a step is divided, unless it is steady or something turns fast.
    #[inline]
    pub fn substeps(&self) -> u32 {
        crate::step::pieces(self.step / self.max_substep)
    }
}

/// A body as it enters the world.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub form: FormId,
    /// Of the body's own frame.
    pub pose: Pose,
    /// Spin, and the velocity of the centre of mass (of the origin, if it is not dynamic).
    pub motion: Spatial,
}

/// Gathers a [`Model`]. It trusts its input: sizes and masses are positive, and axes are of unit length.
#[derive(Clone, Debug)]
pub struct Builder {
    pub settings: Settings,
    pub gravity: Vec3,
    pub forms: Vec<FormDef>,
    pub starts: Vec<Start>,
    pub joints: Vec<JointDef>,
    pub couplings: Vec<Coupling>,
    /// Bodies that never collide with each other.
    pub apart: Vec<(BodyId, BodyId)>,
}

impl Builder {
    pub fn new(settings: Settings) -> Builder {
        let gravity = Vec3::new(0.0, -9.81, 0.0);
        Builder {
            settings,
            gravity,
            forms: vec![],
            starts: vec![],
            joints: vec![],
            couplings: vec![],
            apart: vec![],
        }
    }

    /// A form for [`crate::State::spawn`] to make bodies of.
    pub fn add_form(&mut self, form: FormDef) -> FormId {
        self.forms.push(form);
        FormId(self.forms.len() as u32 - 1)
    }

    /// A body that is there from the start. Only these can have joints.
    pub fn add_body(&mut self, form: FormDef, pose: Pose, motion: Spatial) -> BodyId {
        let form = self.add_form(form);
        self.starts.push(Start { form, pose, motion });
        BodyId(self.starts.len() as u32 - 1)
    }

    pub fn add_joint(&mut self, joint: JointDef) -> JointId {
        self.joints.push(joint);
        JointId(self.joints.len() as u32 - 1)
    }

    pub fn add_coupling(&mut self, coupling: Coupling) -> CouplingId {
        self.couplings.push(coupling);
        CouplingId(self.couplings.len() as u32 - 1)
    }

    pub fn build(self) -> Model {
        let Builder { settings, gravity, forms, starts, joints, couplings, apart } = self;
        let mut axles = vec![Vec::new(); forms.len()];
        for joint in &joints {
            if let JointKind::Hinge { axis } = joint.kind {
                for start in std::iter::once(joint.body).chain(joint.body2).map(|body| &starts[body.index()])
                {
                    let anchor = start.pose.inverse_transform_point(joint.anchor);
                    axles[start.form.index()].push((anchor, start.pose.inverse_transform_vector(axis)));
                }
            }
        }
        let mut model = Model {
            settings,
            gravity,
            forms: forms.into_iter().zip(&axles).map(|(def, axles)| Form::new(def, axles)).collect(),
            link_of: vec![None; starts.len()],
            joints_at: vec![Vec::new(); starts.len()],
            couplings_at: vec![Vec::new(); joints.len()],
            starts,
            joints: Vec::new(),
            couplings,
            has_soft_forms: false,
            trees: Vec::new(),
            links: Vec::new(),
            apart: BTreeMap::new(),
        };
        model.has_soft_forms = model.forms.iter().any(|form| form.is_soft);
        joints.into_iter().for_each(|def| model.add_joint(def));
        for (index, coupling) in model.couplings.iter().enumerate() {
            coupling.terms.iter().for_each(|(joint, _)| model.couplings_at[joint.index()].push(index as u32));
            if let [(first, _), (second, _), ..] = coupling.terms[..] {
                let [a, b] = [first, second].map(|joint| model.joints[joint.index()].def.body);
                model.apart.entry((a.min(b), a.max(b))).or_default();
            }
        }
        model.apart.extend(apart.into_iter().map(|(a, b)| ((a.min(b), a.max(b)), Vec::new())));
        tree::grow(&mut model);
        model
    }
}

/// The constant part of a mechanical world.
#[derive(Clone, Debug)]
pub struct Model {
    pub settings: Settings,
    /// At the start.
    pub gravity: Vec3,
    pub forms: Vec<Form>,
    pub starts: Vec<Start>,
    pub joints: Vec<Joint>,
    pub couplings: Vec<Coupling>,
    pub(crate) has_soft_forms: bool,
    pub(crate) trees: Vec<Tree>,
    pub(crate) links: Vec<Link>,
    link_of: Vec<Option<u32>>,
    joints_at: Vec<Vec<u32>>,
    pub(crate) couplings_at: Vec<Vec<u32>>,
    /// Bodies that do not collide with each other, until all the joints listed have broken.
    pub(crate) apart: BTreeMap<(BodyId, BodyId), Vec<JointId>>,
}

impl Model {
    fn add_joint(&mut self, def: JointDef) {
        let id = JointId(self.joints.len() as u32);
        let frame_on =
            |body: BodyId, anchor: Vec3| self.centre_at_start(body).inv_mul(&Pose::from_translation(anchor));
        let is_pin = matches!(def.kind, JointKind::Pin { .. });
        let frame = frame_on(
            def.body,
            if is_pin { self.starts[def.body.index()].pose.translation } else { def.anchor },
        );
        let frame2 = def.body2.map_or(Pose::from_translation(def.anchor), |body| frame_on(body, def.anchor));
        for body in std::iter::once(def.body).chain(def.body2) {
            self.joints_at[body.index()].push(id.0);
        }
        if let (Some(other), false) = (def.body2, def.collide) {
            self.apart.entry((def.body.min(other), def.body.max(other))).or_default().push(id);
        }
        let axis = match def.kind {
            JointKind::Hinge { axis } | JointKind::Slider { axis } => frame.rotation * axis,
            _ => Vec3::ZERO,
        };
        self.joints.push(Joint {
            freedom: Freedom::of(def.kind),
            axis,
            def,
            frame,
            frame2,
            link: None,
            dof: None,
        });
    }

    #[inline]
    pub fn form(&self, form: FormId) -> &Form {
        &self.forms[form.index()]
    }

    #[inline]
    pub fn joint(&self, joint: JointId) -> &Joint {
        &self.joints[joint.index()]
    }

    /// The bodies that a joint of a tree moves: its child and all that hang from it.
    pub fn carried_by(&self, joint: JointId) -> Vec<BodyId> {
        let joint = self.joint(joint);
        let Some(top) = joint.link.map(|link| link as usize) else { return vec![joint.def.body] };
        let tree = &self.trees[self.links[top].tree as usize];
        let parent = |&link: &usize| self.links[link].parent.map(|parent| tree.links.start + parent);
        let hangs = |&link: &usize| std::iter::successors(Some(link), parent).any(|link| link == top);
        tree.links.clone().filter(hangs).map(|link| self.links[link].body).collect()
    }

    fn form_at_start(&self, body: BodyId) -> &Form {
        self.form(self.starts[body.index()].form)
    }

    fn kind_at_start(&self, body: BodyId) -> BodyKind {
        self.form_at_start(body).def.kind
    }

    fn centre_at_start(&self, body: BodyId) -> Pose {
        self.starts[body.index()].pose * self.form_at_start(body).origin.inverse()
    }

    #[inline]
    pub(crate) fn link_of(&self, body: BodyId) -> Option<usize> {
        self.link_of.get(body.index()).copied().flatten().map(|link| link as usize)
    }

    #[inline]
    pub fn joints_at(&self, body: BodyId) -> &[u32] {
        self.joints_at.get(body.index()).map_or(&[], Vec::as_slice)
    }
}

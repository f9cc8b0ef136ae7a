//! Bodies, joints and contact.
//!
//! A [`Builder`] makes the constant [`Model`]. All that changes is in [`State`], whose methods are the ways to act
//! on the world and to read it. [`Scratch`] holds buffers that can be made again from the two. [`step`] advances
//! the world by [`Settings::step`].
//!
//! Jointed bodies form trees in reduced coordinates (`dynamics`). Everything else is a row (`rows`), and the rows
//! of each island are solved together (`solver`). This crate knows no scene, file or clock.
//!
//! ```
//! use twinstep_mech::*;
//!
//! let mut builder = Builder::new(Settings::with_step(0.01));
//! let ball = FormDef::new(BodyKind::Dynamic, Collider::new(Shape::Sphere { radius: 0.1 }), 1.0);
//! let ball = builder.add_body(ball, Pose::IDENTITY, Spatial::ZERO);
//! let model = builder.build();
//! let mut state = State::new(&model);
//! let mut scratch = Scratch::new(&model);
//! for _ in 0..100 {
//!     step(&model, &mut state, &mut scratch).unwrap();
//! }
//! assert!((state.body(ball).pose.translation.y + 9.81 / 2.0).abs() < 1e-9);
//! ```

mod algebra;
pub mod cloth;
mod collide;
mod compliant;
mod dynamics;
mod heap;
mod mass;
mod model;
mod query;
mod response;
mod rows;
mod shape;
mod solver;
mod state;
mod step;

pub use algebra::{Aabb, Mat3, Pose, Quat, Spatial, Vec3, rotation, scaled_axis};
pub use mass::Mass;
pub use model::{
    BodyKind, Builder, Coupling, Form, FormDef, Joint, JointDef, JointKind, Model, Sector, Settings, Spring,
    Start,
};
pub use parry3d_f64 as parry;
pub use query::{Hit, Passage, Swept, Touch, overlaps_at_start};
use serde::{Deserialize, Serialize};
pub use shape::{Collider, Convex, Material, Mesh, MeshError, Piece, Polytope, Shape, Softness};
pub use state::{
    Activity, Body, Counts, CouplingState, Drive, Hold, JointState, Manifold, Motor, Pair, Path, Point,
    State, Target, Tie,
};
pub use step::{NotFinite, Scratch, step};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// The slot of a body. A removed body's slot goes to a later one.
    BodyId,
    FormId,
    JointId,
    CouplingId,
    /// The slot of a tie. A released tie's slot goes to a later one.
    TieId
}

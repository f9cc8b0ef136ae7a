//! What sensors share: looking into the world, the light in it, a supply, noise and lag.

mod cone;
mod imperfection;
mod inertia;
mod light;
mod looks;
mod power;
mod sight;

pub(super) use self::cone::Cone;
pub(super) use self::imperfection::{Imperfection, ImperfectionSpec, Readings};
pub(super) use self::inertia::{Inertia, STANDARD_GRAVITY};
pub(super) use self::light::lamplight;
pub(super) use self::looks::{barrel, cone, draw_module};
pub(super) use self::power::Power;
pub(super) use self::sight::{Beam, Sight};

//! A part's view of the mechanics during a run.

use crate::mechanics;

pub(crate) struct World<'a> {
    pub model: &'a crate::Model,
    pub mechanics: &'a mut mechanics::State,
}

//! Where the points of a cloth are expected to go: straight on for a while, and then no further.

use serde::{Deserialize, Serialize};

use crate::cloth::grid::Field;
use crate::cloth::lanes::widest;
use crate::cloth::{Cloth, ClothState};

/// In seconds. A long forecast lasts while the motion is smooth, but takes in more pairs.
const LONGEST: f64 = 0.03;
/// Each looks this many times as far ahead as the last one held.
const GROWTH: f64 = 1.5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// At its start, and `span` seconds later.
    pub ends: [Field; 2],
    span: f64,
    pub age: f64,
}

impl Forecast {
    /// The last one held for `held` seconds.
    pub fn renew(&mut self, position: &Field, previous: &Field, substep: f64, held: f64, slice: f64) {
        (self.span, self.age) = ((GROWTH * held).clamp(slice, LONGEST), 0.0);
        let ([start, end], ahead) = (&mut self.ends, self.span / substep);
        for (axis, (now, before)) in position.0.iter().zip(&previous.0).enumerate() {
            start.0[axis].clone_from(now);
            end.0[axis].clear();
            end.0[axis].extend(now.iter().zip(before).map(|(now, before)| now + (now - before) * ahead));
        }
    }

    /// Whether each point will still be within half the leeway of it after a further slice.
    pub fn holds(&self, cloth: &Cloth, state: &ClothState, slice: f64) -> bool {
        if self.span == 0.0 {
            return false;
        }
        let (along, ahead) = (((self.age + slice) / self.span).min(1.0), slice / state.substep);
        let (count, most) = (cloth.grid.slots(), 0.25 * cloth.leeway * cloth.leeway);
        let [now, before, start, end] =
            [&state.position, &state.previous, &self.ends[0], &self.ends[1]].map(|it| it.run(&(0..count)));
        widest(
            #[inline(always)]
            || {
                let (now, before, start, end) =
                    (now.first(count), before.first(count), start.first(count), end.first(count));
                let mut holds = true;
                for k in 0..count {
                    let expected = start.at(k) + (end.at(k) - start.at(k)) * along;
                    holds &=
                        (now.at(k) + (now.at(k) - before.at(k)) * ahead - expected).length_squared() <= most;
                }
                holds
            },
        )
    }
}

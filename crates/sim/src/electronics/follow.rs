//! What signals do inside a tick, kept for sampling finer than the tick. It changes no result.

use indexmap::IndexMap;
use twinstep_base::Time;
use twinstep_circuit::Course;

use super::signals::Origin;
use super::{Model, Probe, Scratch, State};
use crate::parts::{Part, dispatch};
use crate::state;

#[derive(Default)]
pub(super) struct Followed {
    /// Where each stretch of the last tick ends.
    ends: Vec<Time>,
    /// The course of each signal over each stretch.
    courses: IndexMap<u32, Vec<Course>>,
}

impl Followed {
    pub fn clear(&mut self) {
        self.ends.clear();
        self.courses.values_mut().for_each(Vec::clear);
    }

    pub fn is_empty(&self) -> bool {
        self.courses.is_empty()
    }

    /// Notes the stretch that ends now, before its events.
    pub fn note(&mut self, model: &Model, state: &State) {
        self.ends.push(state.circuit.now());
        self.courses.iter_mut().for_each(|(&index, courses)| courses.push(model.course(state, index)));
    }
}

impl Scratch {
    /// From now on, keeps what `probes` do inside a tick.
    pub fn follow(&mut self, probes: Vec<Probe>) {
        let indices = probes.into_iter().flat_map(|probe| match probe {
            Probe::One(index) => [index, index],
            Probe::Difference(plus, minus) => [plus, minus],
        });
        self.followed = Followed { ends: vec![], courses: indices.map(|index| (index, vec![])).collect() };
    }
}

/// The value of a followed probe at a `time` inside the last tick.
pub(crate) fn read_at(
    model: &crate::Model,
    state: &state::State,
    scratch: &state::Scratch,
    probe: Probe,
    time: Time,
) -> f64 {
    let (model, state, followed) = (&model.electronics, &state.electronics, &scratch.electronics.followed);
    let stretch = followed.ends.partition_point(|&end| end < time);
    probe.value(|index| {
        let own = match model.signals.origin(index) {
            Origin::Part(part, key) => {
                dispatch!(&model.parts[part].part, &state.parts[part], |part, state| part
                    .read_at(state, key, time))
            }
            _ => None,
        };
        let kept = || Some(followed.courses.get(&index)?.get(stretch)?.at(time));
        own.or_else(kept).unwrap_or_else(|| model.course(state, index).at(state.circuit.now()))
    })
}

//! What changes from moment to moment, and its binary form.
//!
//! A frame is a row of sections, each a little-endian `u32` length and that many bytes, padded to four.
//! The first holds the placements, the second the numbers, and each array or text has one more.

use serde::Serialize;

use super::{Pose, View};
use crate::Model;
use crate::signals::Port;
use crate::state::State;

const FIXED_SECTIONS: usize = 2;

/// A number in each frame.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Number(usize);

/// A list of numbers in each frame, of any length.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Array(usize);

/// A text in each frame.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Text(usize);

/// Where the things that move are. One that is not placed is not drawn.
pub(crate) struct Placements<'a>(&'a mut Vec<u8>);

impl Placements<'_> {
    /// A `serial` above 0 makes a copy, called `ID[serial]`.
    #[inline]
    pub fn place(&mut self, thing: usize, serial: u32, pose: Pose) {
        let ([x, y, z], [i, j, k, w]) = (pose.position, pose.rotation);
        let [x, y, z, i, j, k, w] = [x, y, z, i, j, k, w].map(|number| (number as f32).to_bits());
        let words = [thing as u32, serial, x, y, z, i, j, k, w].map(u32::to_le_bytes);
        self.0.extend_from_slice(words.as_flattened());
    }
}

type Writer = Box<dyn Fn(&Model, &State, &mut Vec<u8>) + Send + Sync>;

#[derive(Default)]
pub(super) struct Samplers {
    placements: Vec<Writer>,
    numbers: Vec<Writer>,
    sections: Vec<Writer>,
}

impl Samplers {
    pub fn capture(&self, model: &Model, state: &State) -> Vec<u8> {
        let mut frame = vec![];
        let fixed = [self.placements.as_slice(), &self.numbers];
        for writers in fixed.into_iter().chain(self.sections.chunks(1)) {
            let start = frame.len() + 4;
            frame.resize(start, 0);
            writers.iter().for_each(|write| write(model, state, &mut frame));
            let length = (frame.len() - start) as u32;
            frame[start - 4..start].copy_from_slice(&length.to_le_bytes());
            frame.resize(frame.len().next_multiple_of(4), 0);
        }
        frame
    }

    fn section(&mut self, writer: Writer) -> usize {
        self.sections.push(writer);
        FIXED_SECTIONS + self.sections.len() - 1
    }
}

impl View {
    /// Says in each frame where some of the [`Thing::moving`](super::Thing::moving) things are.
    pub(crate) fn placements(
        &mut self,
        place: impl Fn(&Model, &State, &mut Placements) + Send + Sync + 'static,
    ) {
        self.samplers
            .placements
            .push(Box::new(move |model, state, out| place(model, state, &mut Placements(out))));
    }

    pub(crate) fn number(&mut self, read: impl Fn(&Model, &State) -> f64 + Send + Sync + 'static) -> Number {
        let numbers = &mut self.samplers.numbers;
        numbers
            .push(Box::new(move |model, state, out| out.extend((read(model, state) as f32).to_le_bytes())));
        Number(numbers.len() - 1)
    }

    pub(crate) fn port(&mut self, port: Port) -> Number {
        self.number(move |model, state| state.get(model, port))
    }

    /// `fill` calls its last argument with each run of numbers, such as the x, y and z of a vertex.
    pub(crate) fn array(
        &mut self,
        fill: impl Fn(&Model, &State, &mut dyn FnMut(&[f64])) + Send + Sync + 'static,
    ) -> Array {
        Array(self.samplers.section(Box::new(move |model, state, out| {
            fill(model, state, &mut |run| {
                out.extend(run.iter().flat_map(|number| (*number as f32).to_le_bytes()))
            });
        })))
    }

    /// Every frame carries it whole, so give the last few kilobytes of a log.
    pub(crate) fn text(&mut self, read: impl Fn(&Model, &State) -> String + Send + Sync + 'static) -> Text {
        Text(self.samplers.section(Box::new(move |model, state, out| out.extend(read(model, state).bytes()))))
    }
}

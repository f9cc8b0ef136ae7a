//! What is known of the values of a few integer variables. It spares checks, wrapping and whole branches.

use super::function::{Address, Emitter};
use super::guards::passing;
use crate::ir::{Binary, Expr, Node, Place, Range, Scalar, Unary};

const REMEMBERED: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Register(u32),
    Memory(Address, Scalar),
}

/// The latest first.
#[derive(Clone, Copy, Default)]
pub struct Bounds([Option<(Subject, Range)>; REMEMBERED]);

impl Bounds {
    pub fn get(&self, subject: Subject) -> Option<Range> {
        self.0.iter().flatten().find(|known| known.0 == subject).map(|known| known.1)
    }

    /// Takes the subject's own place, else a free one, else the oldest.
    fn set(&mut self, subject: Subject, range: Range) {
        let own = self.0.iter().position(|known| known.is_some_and(|known| known.0 == subject));
        let place = own.or_else(|| self.0.iter().position(Option::is_none)).unwrap_or(REMEMBERED - 1);
        self.0[..=place].rotate_right(1);
        self.0[0] = Some((subject, range));
    }

    /// Gives each subject new bounds, or none.
    pub fn revise(&mut self, revise: impl Fn(Subject, Range) -> Option<Range>) {
        self.0.iter_mut().for_each(|known| {
            *known = known.and_then(|(subject, range)| Some((subject, revise(subject, range)?)))
        });
    }

    pub fn are_within(&self, outer: &Bounds) -> bool {
        outer
            .0
            .iter()
            .flatten()
            .all(|&(subject, wide)| self.get(subject).is_some_and(|own| own.is_within(wide)))
    }
}

/// Whether it is short and changes nothing, so that what it has read still holds after it.
fn is_plain(condition: &Expr) -> bool {
    let mut weight = 0usize;
    Node::Expr(condition).walk(&mut |node| {
        weight +=
            if matches!(node, Node::Expr(Expr::Then(..) | Expr::Call(_) | Expr::Host(..))) { 100 } else { 1 }
    });
    weight < 100
}

impl Emitter<'_, '_> {
    pub fn subject(&self, scalar: Scalar, place: &Place) -> Option<Subject> {
        self.first_slot.filter(|_| Range::applies_to(scalar))?;
        self.register(place)
            .map(Subject::Register)
            .or_else(|| Some(Subject::Memory(self.known_address(place)?, scalar)))
    }

    pub fn bounds_of(&self, scalar: Scalar, place: &Place) -> Range {
        let known = self.subject(scalar, place).and_then(|subject| self.known.as_ref()?.bounds.get(subject));
        known.unwrap_or(Range::of(scalar))
    }

    pub fn note_bounds(&mut self, scalar: Scalar, place: &Place, range: Range) {
        let (Some(subject), Some(known)) = (self.subject(scalar, place), &mut self.known) else { return };
        if range.is_within(Range::of(scalar)) && range != Range::of(scalar) {
            known.bounds.set(subject, range);
        } else {
            known.bounds.revise(|other, range| (other != subject).then_some(range));
        }
    }

    /// Of a variable or a constant, without evaluating it.
    fn glance(&self, value: &Expr) -> Range {
        match *value {
            Expr::Const(scalar, bits) if Range::applies_to(scalar) => Range::exactly(bits as i32),
            Expr::Load(scalar, ref place) => self.bounds_of(scalar, place),
            _ => Range::ANY,
        }
    }

    /// The value of an integer that is the same in every run that gets here, and takes no check and no call.
    pub fn settled(&self, value: &Expr) -> Option<i32> {
        let range = match *value {
            Expr::Binary(op, scalar, ref a, ref b) => {
                Range::exactly(self.settled(a)?).apply(op, scalar, Range::exactly(self.settled(b)?))
            }
            Expr::Convert(from, to, ref inner) if Range::applies_to(from) && Range::applies_to(to) => {
                Range::exactly(self.settled(inner)?).overlap(Range::of(to))?
            }
            Expr::Guard(guard, _, scalar, ref inner) => {
                Range::exactly(self.settled(inner)?).overlap(passing(guard, scalar)?)?
            }
            _ => self.glance(value),
        };
        range.constant()
    }

    /// Notes that `value`, which has just been evaluated, lies in `range`.
    pub fn narrow(&mut self, value: &Expr, range: Range) {
        match value {
            Expr::Load(scalar, place) => {
                self.glance(value)
                    .overlap(range)
                    .into_iter()
                    .for_each(|both| self.note_bounds(*scalar, place, both));
            }
            // Wrapping is one to one, so it does not matter here.
            Expr::Binary(op @ (Binary::Add | Binary::Subtract), scalar, inner, step)
                if matches!(**step, Expr::Const(..)) =>
            {
                let back = if *op == Binary::Add { Binary::Subtract } else { Binary::Add };
                self.narrow(inner, range.apply(back, *scalar, self.glance(step)));
            }
            _ => {}
        }
    }

    /// Goes on as where `condition`, which has just been evaluated, has turned out as `holds`.
    pub fn assume(&mut self, condition: &Expr, holds: bool) {
        if self.first_slot.is_some() && is_plain(condition) {
            self.learn(condition, holds);
        }
    }

    fn learn(&mut self, condition: &Expr, holds: bool) {
        match (condition, holds) {
            (Expr::Unary(Unary::IsZero, _, inner), _) => self.learn(inner, !holds),
            (Expr::Binary(Binary::And, _, a, b), true) | (Expr::Binary(Binary::Or, _, a, b), false) => {
                [a, b].into_iter().for_each(|side| self.learn(side, holds));
            }
            (Expr::Binary(op, scalar, a, b), _)
                if op.compares() && self.glance(a).are_signed(self.glance(b), *scalar) =>
            {
                let op = if holds { *op } else { op.opposite() };
                for (side, op, other) in [(a, op, b), (b, op.mirrored(), a)] {
                    self.glance(side)
                        .satisfying(op, self.glance(other))
                        .into_iter()
                        .for_each(|range| self.narrow(side, range));
                }
            }
            _ => {}
        }
    }
}

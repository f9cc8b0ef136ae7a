//! Restitution. A point lands in one substep, and leaves in the next at `e` times the speed that it came with.
//!
//! That is Newton's law, which can make energy where friction or a second contact gets in the way. So a bounce
//! gives back no more than its landing took.

use super::contact::{ContactRows, Source};
use crate::solver::{Contact, Problem, speeds};
use crate::state::State;

/// In m/s: a landing any slower does not bounce, so that bouncing ends.
const SLOWEST_BOUNCE: f64 = 0.005;
/// The share of its energy by which a bounce may seem to gain before it is curbed.
const ROUNDING: f64 = 1e-3;

/// The speed at which a gap closes, or 0 if that is too slow to bounce. Forces add `gained` to `closing` in each
/// substep, and `gap` is the gap over the substep's length.
#[inline]
pub(super) fn landing_speed(closing: f64, gained: f64, gap: f64) -> f64 {
    if closing > SLOWEST_BOUNCE + 2.0 * gained {
        (closing * closing + 2.0 * gained * gap).max(0.0).sqrt()
    } else {
        0.0
    }
}

/// The speed over a substep that ends it with the energy of `rebound` at the surface:
/// `v² + 2 gained (gap + v) = rebound²`.
#[inline]
pub(super) fn leaving_speed(rebound: f64, gained: f64, gap: f64) -> f64 {
    let room = rebound * rebound + gained * (gained - 2.0 * gap.max(-rebound));
    room.max(0.0).sqrt() - gained
}

impl Source {
    /// What its impulse adds to the kinetic energy, along the normal and by friction.
    pub(super) fn work(&self, contact: &Contact, problem: &Problem) -> [f64; 2] {
        let added = speeds(&problem.contact_terms[contact.terms.clone()], &problem.w);
        let rubbing = |k: usize| contact.impulse[k] * (0.5 * added[k] - contact.target[k]);
        [contact.impulse[0] * (self.speeds[0] + 0.5 * added[0]), rubbing(1) + rubbing(2)]
    }
}

impl ContactRows {
    /// Lowers the bounces of a solved problem if they have made energy: at first just enough, then firmly, and after a
    /// few `tries` to nothing. Says whether it has, for the problem is then to be solved again.
    #[inline]
    pub fn curb_bounces(&mut self, state: &State, problem: &mut Problem, tries: u32) -> bool {
        if !self.is_bouncing {
            return false;
        }
        let (mut absorbed, mut released, mut leaving, mut last) = (0.0, 0.0, 0.0, None);
        for (source, contact) in self.sources.iter().zip(&problem.contacts).filter(|(it, _)| it.rebound > 0.0)
        {
            if last.replace((source.pair, source.manifold)) != last {
                absorbed += state.pairs[source.pair as usize].manifolds[source.manifold as usize].absorbed;
            }
            released += source.work(contact, problem).iter().sum::<f64>();
            // m v² / 2. It passes what is released if the point has first to lose the rest of its closing speed.
            let speed = source.speeds[0] + contact.target[0];
            leaving += 0.5 * contact.impulse[0] * speed * speed / contact.target[0].max(SLOWEST_BOUNCE);
        }
        if released <= (1.0 + ROUNDING) * absorbed.max(0.0) {
            return false;
        }
        let kept = match tries {
            1 => (1.0 - (released - absorbed.max(0.0)) / leaving.max(released) - ROUNDING).max(0.0).sqrt(),
            2 | 3 => 0.9 * (absorbed.max(0.0) / released).sqrt(),
            _ => 0.0,
        };
        for (source, contact) in self.sources.iter_mut().zip(&mut problem.contacts) {
            contact.target[0] -= (1.0 - kept) * source.rebound;
            source.rebound *= kept;
        }
        true
    }
}

//! When each part wakes next, kept so that an event costs the same however many parts sleep through it.

use serde::{Deserialize, Serialize};
use twinstep_base::Time;

/// A binary tree with its root at 1 and a leaf for each part. Any other node is the earlier of its two children.
#[derive(Serialize, Deserialize)]
pub(super) struct Alarms(Vec<Time>);

impl Alarms {
    pub fn new(parts: usize) -> Alarms {
        Alarms(vec![Time::NEVER; 2 * parts.next_power_of_two()])
    }

    #[inline]
    pub fn earliest(&self) -> Time {
        self.0[1]
    }

    #[inline]
    pub fn set(&mut self, part: usize, mut time: Time) {
        let mut node = self.0.len() / 2 + part;
        while node > 0 && std::mem::replace(&mut self.0[node], time) != time {
            time = time.min(self.0[node ^ 1]);
            node /= 2;
        }
    }

    /// The first part from number `first` on whose alarm is due at `now`.
    #[inline]
    pub fn next_due(&self, first: usize, now: Time) -> Option<usize> {
        let leaves = self.0.len() / 2;
        let mut node = (self.earliest() <= now && first < leaves).then_some(leaves + first)?;
        while self.0[node] > now {
            // To the largest subtree that starts just after this one.
            node = Some((node + 1) >> node.trailing_ones()).filter(|&next| next > 1)?;
        }
        while node < leaves {
            node = 2 * node + usize::from(self.0[2 * node] > now);
        }
        Some(node - leaves)
    }
}

#[cfg(test)]
mod tests {
    use twinstep_base::Random;

    use super::*;

    #[test]
    fn it_finds_what_a_search_of_every_alarm_does() {
        let mut random = Random::new(1, "alarms");
        let mut below = |count: usize| (random.uniform() * count as f64) as usize;
        for parts in [1, 2, 3, 8, 37] {
            let (mut alarms, mut times) = (Alarms::new(parts), vec![Time::NEVER; parts]);
            for _ in 0..500 {
                let [time, now] = [below(30), below(10)].map(|millis| Time::from_millis(millis as u64));
                let (part, first) = (below(parts), below(parts + 1));
                alarms.set(part, time);
                times[part] = time;
                assert_eq!(Some(&alarms.earliest()), times.iter().min());
                assert_eq!(alarms.next_due(first, now), (first..parts).find(|&part| times[part] <= now));
            }
        }
    }
}

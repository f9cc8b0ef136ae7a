//! A signal over any length of time in bounded memory, with no spike lost.

/// Twice the width of a plot in pixels. More would not show.
const USUAL_BUCKETS: usize = 2_000;

/// Seconds and a value.
pub type Point = (f64, f64);

/// The extremes and the ends of a stretch of time.
#[derive(Clone, Copy)]
struct Bucket {
    first: Point,
    low: Point,
    high: Point,
    last: Point,
}

impl Bucket {
    fn absorb(&mut self, later: Bucket) {
        if later.low.1 < self.low.1 {
            self.low = later.low;
        }
        if later.high.1 > self.high.1 {
            self.high = later.high;
        }
        self.last = later.last;
    }
}

#[derive(Clone)]
pub struct Envelope {
    buckets: Vec<Bucket>,
    most: usize,
    /// In seconds. It doubles whenever there are too many buckets.
    width: f64,
}

impl Default for Envelope {
    fn default() -> Envelope {
        Envelope::new(USUAL_BUCKETS)
    }
}

impl Envelope {
    pub fn new(most_buckets: usize) -> Envelope {
        Envelope { buckets: vec![], most: most_buckets, width: 1e-12 }
    }

    pub fn add(&mut self, point: Point) {
        self.append(Bucket { first: point, low: point, high: point, last: point });
        while self.buckets.len() > self.most {
            self.width *= 2.0;
            std::mem::take(&mut self.buckets).into_iter().for_each(|bucket| self.append(bucket));
        }
    }

    /// A value that holds still takes no room, so a rare edge keeps its exact time.
    fn append(&mut self, bucket: Bucket) {
        let is_flat = |last: &Bucket| [last.low.1, last.high.1, bucket.low.1] == [bucket.high.1; 3];
        match self.buckets.last_mut() {
            Some(last) if bucket.last.0 < last.first.0 + self.width || is_flat(last) => last.absorb(bucket),
            _ => self.buckets.push(bucket),
        }
    }

    /// To join with lines.
    pub fn points(&self) -> impl Iterator<Item = Point> + use<> {
        let corners = self.buckets.iter().flat_map(|&Bucket { first, low, high, last }| {
            if low.0 < high.0 { [first, low, high, last] } else { [first, high, low, last] }
        });
        let mut points: Vec<Point> = corners.collect();
        points.dedup_by_key(|point| point.0);
        points.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_spike_in_a_hundred_thousand_samples_keeps_its_height_and_its_time() {
        let mut envelope = Envelope::new(100);
        for tick in 0..100_000 {
            envelope.add((f64::from(tick) / 1e3, if tick == 54_321 { 99.0 } else { f64::from(tick % 7) }));
        }
        let (times, values): (Vec<_>, Vec<_>) = envelope.points().unzip();
        assert!(times.len() <= 400 && times.is_sorted());
        assert_eq!(values.iter().position(|value| *value == 99.0).map(|at| times[at]), Some(54.321));
        assert_eq!((times[0], times[times.len() - 1]), (0.0, 99.999));
    }
}

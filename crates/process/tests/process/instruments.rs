use twinstep_base::Random;
use twinstep_base::math::exp;
use twinstep_process::*;

use crate::plant::assert_near;

fn readings(transmitter: &Transmitter, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut state = TransmitterState::new(Random::new(1, "probe"));
    let read = |value| {
        transmitter.sample(&mut state, value, 0.01);
        state.reading
    };
    values.into_iter().map(read).collect()
}

#[test]
fn a_step_shows_after_the_dead_time_and_is_63_percent_there_a_lag_later() {
    let transmitter = Transmitter { delay: 0.1, lag: 0.5, ..Transmitter::default() };
    let readings = readings(&transmitter, [2.0].into_iter().chain([3.0; 100]));
    assert_eq!(readings[10], 2.0);
    assert_near(readings[60], 3.0 - exp(-1.0), 1e-12);
}

#[test]
fn a_4_to_20_milliamp_reading_saturates_and_moves_in_steps() {
    let (range, output) = (Some([0.0, 2.0]), Some([4.0, 20.0]));
    let transmitter = Transmitter { range, output, resolution: 0.5, ..Transmitter::default() };
    assert_eq!(readings(&transmitter, [-1.0, 1.02, 1.05, 7.0]), [4.0, 12.0, 12.5, 20.0]);
}

#[test]
fn noise_has_the_deviation_asked_for() {
    let readings = readings(&Transmitter { noise: 0.1, ..Transmitter::default() }, vec![0.0; 20_000]);
    // Four standard errors of σ/√2n.
    assert_near((readings.iter().map(|x| x * x).sum::<f64>() / 20_000.0).sqrt(), 0.1, 0.002);
}

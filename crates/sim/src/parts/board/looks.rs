//! What every board shows in the viewer.

use crate::electronics::{Command, Easel};
use crate::parts::{Part, dispatch};
use crate::view::Control;
use crate::{Change, Model, state};

/// Each frame carries the text whole.
const TAIL_BYTES: usize = 4096;

/// A printed circuit board of this length and width in millimetres, with its chip, headers and USB socket.
pub(crate) fn draw_board([length, width]: [f64; 2], colour: &str, easel: &mut Easel) {
    easel.add(Easel::block([length, 1.6, width], [0.0; 3], colour));
    easel.add(Easel::block([0.4 * length, 3.0, 0.2 * width], [0.1 * length, 1.6, 0.15 * width], "#17191c"));
    easel.add(Easel::block([12.0, 7.0, 10.0], [4.0 - 0.5 * length, 1.6, -0.15 * width], "#c9ced6"));
    for side in [-1.0, 1.0] {
        easel.add(Easel::block(
            [0.7 * length, 8.0, 2.5],
            [0.1 * length, 1.6, side * (0.5 * width - 2.5)],
            "#17191c",
        ));
    }
    draw_console(easel);
}

/// An LED that the pin `signal` lights.
pub(crate) fn draw_led(signal: &str, [x, z]: [f64; 2], colour: &str, easel: &mut Easel) {
    let level = easel.number(signal);
    easel.add(Easel::block([4.0, 1.5, 3.0], [x, 1.6, z], colour).glow(level));
}

fn draw_console(easel: &mut Easel) {
    let id = easel.thing.id.clone();
    let index = easel.model.electronics.parts.iter().position(|placed| placed.id == id).unwrap_or_default();
    let text = easel.view.text(move |model: &Model, state: &state::State| {
        let (placed, state) = (&model.electronics.parts[index], &state.electronics.parts[index]);
        let bytes = dispatch!(&placed.part, state, |part, state| part.console(state)).unwrap_or_default();
        String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]).into()
    });
    let part = id.clone();
    let input = easel.view.action(move |line| {
        let text = format!("{}\n", line.trim_end_matches('\n'));
        Ok(Change::Electronics(Command::Type { part: part.clone(), text }))
    });
    easel.view.widget("Console", &id, Control::Console { text, input: Some(input) });
}

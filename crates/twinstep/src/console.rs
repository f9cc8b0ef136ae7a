//! `twinstep run --console`: a board's serial console on standard input and output, in real time.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use twinstep_sim::{Change, ElectronicsCommand, Simulation};

use crate::terminal::printable;

/// Sleeping for less than this costs more than it is worth.
const SHORTEST_SLEEP: Duration = Duration::from_millis(2);

pub struct Console {
    board: String,
    lines: Receiver<String>,
    /// How many bytes of the board's text have been written.
    shown: usize,
    started: Instant,
}

impl Console {
    /// Lines are typed into the board as they come.
    pub fn attach(board: &str) -> Console {
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                if sender.send(format!("{}\n", line.trim_end_matches('\r'))).is_err() {
                    return;
                }
            }
        });
        if io::stdin().is_terminal() {
            eprintln!("Connected to `{board}`. Enter sends a line, and Ctrl-C ends the run.");
        }
        #[expect(clippy::disallowed_methods, reason = "it only paces the run")]
        Console { board: board.into(), lines, shown: 0, started: Instant::now() }
    }

    /// Between two ticks.
    pub fn exchange(&mut self, simulation: &mut Simulation) {
        self.show(simulation);
        if let Ok(text) = self.lines.try_recv() {
            // Typing fails only in a run that has faulted, which the next step reports.
            simulation
                .apply(Change::Electronics(ElectronicsCommand::Type { part: self.board.clone(), text }))
                .ok();
        }
        let lead =
            Duration::from_secs_f64(simulation.time().seconds()).saturating_sub(self.started.elapsed());
        if lead >= SHORTEST_SLEEP {
            std::thread::sleep(lead);
        }
    }

    /// Writes what is new, but for a last character that has not all arrived.
    pub fn show(&mut self, simulation: &Simulation) {
        let new = &simulation.console(&self.board)[self.shown..];
        let unfinished = new.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let whole = &new[..new.len() - unfinished];
        if !whole.is_empty() {
            self.shown += whole.len();
            let mut stdout = io::stdout().lock();
            // A reader that has gone away does not stop the machine.
            stdout
                .write_all(printable(&String::from_utf8_lossy(whole)).as_bytes())
                .and_then(|()| stdout.flush())
                .ok();
        }
    }
}

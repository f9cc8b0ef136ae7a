//! When each peripheral next has something to do.

use serde::{Deserialize, Serialize};

pub const NEVER: u64 = u64::MAX;

/// Events that fall on one cycle happen in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Timer0,
    Timer1,
    Timer2,
    /// The noise canceller of the input capture has had its four samples.
    Capture,
    Transmit,
    Receive,
    /// A byte from the console has arrived.
    Console,
    Spi,
    Twi,
    Adc,
    Eeprom,
    Flash,
    Watchdog,
    /// The four cycles of a timed sequence are over.
    Lock,
    /// The oscillator has started again after sleep.
    Wake,
}

use Event::*;

const EVENTS: [Event; 15] = [
    Timer0, Timer1, Timer2, Capture, Transmit, Receive, Console, Spi, Twi, Adc, Eeprom, Flash, Watchdog,
    Lock, Wake,
];

#[derive(Clone, Serialize, Deserialize)]
pub struct Agenda {
    due: [u64; EVENTS.len()],
    /// For an event whose clock is stopped, the cycles that it still has to wait.
    paused: [u64; EVENTS.len()],
    next: u64,
}

impl Default for Agenda {
    fn default() -> Agenda {
        Agenda { due: [NEVER; _], paused: [NEVER; _], next: NEVER }
    }
}

impl Agenda {
    /// The cycle of the earliest event.
    pub fn next(&self) -> u64 {
        self.next
    }

    pub fn due(&self, event: Event) -> u64 {
        self.due[event as usize]
    }

    pub fn is_set(&self, event: Event) -> bool {
        self.due(event) != NEVER
    }

    pub fn set(&mut self, event: Event, cycle: u64) {
        let before = std::mem::replace(&mut self.due[event as usize], cycle);
        if cycle <= self.next {
            self.next = cycle;
        } else if before == self.next {
            self.next = self.due.into_iter().fold(NEVER, u64::min);
        }
    }

    pub fn cancel(&mut self, event: Event) {
        self.set(event, NEVER);
    }

    /// Removes the earliest event.
    pub fn take(&mut self) -> Event {
        let event = EVENTS[self.due.iter().position(|&due| due == self.next).unwrap_or_default()];
        self.cancel(event);
        event
    }

    pub fn pause(&mut self, event: Event, now: u64) {
        if self.is_set(event) {
            self.paused[event as usize] = self.due(event).saturating_sub(now);
            self.cancel(event);
        }
    }

    pub fn resume_all(&mut self, now: u64) {
        for event in EVENTS {
            let left = std::mem::replace(&mut self.paused[event as usize], NEVER);
            if left != NEVER {
                self.set(event, now + left);
            }
        }
    }
}

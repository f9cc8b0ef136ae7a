//! What happens by itself as time passes: timers, pulses, PWM and watches.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;
use twinstep_base::Time;

use super::pins::{Drive, Mode, PIN_COUNT, Pin, PinChange, Pwm, SETTLING_TIME};

/// Far more than the board's 48 KB could hold.
const MOST_EVENTS: usize = 20_000;
const MOST_CHANGES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Serialize)]
enum Event {
    Timer {
        id: u32,
        interval: Option<Time>,
    },
    PulseEdge {
        pin: usize,
        level: bool,
    },
    PwmStart {
        pin: usize,
    },
    PwmEnd {
        pin: usize,
    },
    /// The pin of this watch has been still for its debounce time.
    Settled {
        id: u32,
    },
}

#[derive(Serialize)]
pub struct Watch {
    pub pin: usize,
    pub debounce: Time,
    /// The pin whose level is passed along as `data`.
    pub data: Option<usize>,
    pub level: bool,
    pub since: Time,
}

/// What the script has to be told of.
#[derive(Serialize)]
pub enum Due {
    /// The id of a timer or watch; then, for a watch, the level, the time of the edge and the data bit.
    Callback([f64; 4]),
    Typed(u8),
}

#[derive(Serialize)]
pub struct Hardware {
    pub now: Time,
    boot: Time,
    pub pins: Vec<Pin>,
    /// By time, then in the order in which they were made.
    events: BTreeMap<(Time, u64), Event>,
    made: u64,
    watches: BTreeMap<u32, Watch>,
    fired: VecDeque<Due>,
    pub typed: VecDeque<u8>,
    pub changes: Vec<PinChange>,
}

impl Hardware {
    pub fn new(now: Time) -> Hardware {
        let mut hardware = Hardware {
            now,
            boot: now,
            pins: (0..PIN_COUNT).map(Pin::new).collect(),
            events: BTreeMap::new(),
            made: 0,
            watches: BTreeMap::new(),
            fired: VecDeque::new(),
            typed: VecDeque::new(),
            changes: vec![],
        };
        (0..PIN_COUNT).for_each(|pin| hardware.update(pin));
        hardware
    }

    /// Gives the time since power-up.
    pub fn advance(&mut self, now: Time) -> Time {
        self.now = now;
        now - self.boot
    }

    pub fn seconds(&self, time: Time) -> f64 {
        (time - self.boot).seconds()
    }

    pub fn next_event(&self) -> Time {
        if !self.fired.is_empty() || !self.typed.is_empty() {
            return self.now;
        }
        self.events.first_key_value().map_or(Time::NEVER, |((time, _), _)| *time)
    }

    fn schedule(&mut self, time: Time, event: Event) {
        self.made += 1;
        self.events.insert((time, self.made), event);
    }

    pub fn check_room(&self) -> Result<(), String> {
        if self.events.len() + self.watches.len() > MOST_EVENTS {
            Err(format!("more than {MOST_EVENTS} timers, watches and pulses are waiting"))
        } else if self.changes.len().max(self.fired.len()) > MOST_CHANGES {
            Err("the script is in an endless loop: pins changed a million times in one instant".into())
        } else {
            Ok(())
        }
    }

    /// Carries out events until one needs the script.
    pub fn next_due(&mut self) -> Option<Due> {
        loop {
            if let Some(due) = self.fired.pop_front().or_else(|| self.typed.pop_front().map(Due::Typed)) {
                return Some(due);
            }
            let first = self.events.first_entry().filter(|first| first.key().0 <= self.now)?;
            let ((time, order), event) = first.remove_entry();
            match event {
                Event::Timer { id, interval } => {
                    // An interval counts from when it was due, and keeps its place among timers due with it.
                    self.events.extend(interval.map(|interval| ((time + interval, order), event)));
                    return Some(Due::Callback([id.into(), 0.0, 0.0, 0.0]));
                }
                Event::PulseEdge { pin, level } => self.latch(pin, level),
                Event::PwmStart { pin } => self.start_period(pin),
                Event::PwmEnd { pin } => self.latch(pin, false),
                Event::Settled { id } => self.fire(id),
            }
        }
    }

    pub fn start_timer(&mut self, id: u32, delay: Time, repeats: bool) {
        self.schedule(self.now + delay, Event::Timer { id, interval: repeats.then_some(delay) });
    }

    pub fn watch(&mut self, id: u32, watch: Watch) {
        self.watches.insert(id, watch);
    }

    /// Removes a timer or a watch.
    pub fn cancel(&mut self, id: u32) {
        self.watches.remove(&id);
        self.events.retain(|_, event| !matches!(*event, Event::Timer { id: own, .. } | Event::Settled { id: own } if own == id));
    }

    fn fire(&mut self, id: u32) {
        let Some(watch) = self.watches.get_mut(&id) else { return };
        let level = self.pins[watch.pin].level;
        if std::mem::replace(&mut watch.level, level) != level {
            let (edge, data) =
                (self.now - watch.debounce, watch.data.is_some_and(|pin| self.pins[pin].level));
            self.fired.push_back(Due::Callback([id.into(), level.into(), self.seconds(edge), data.into()]));
        }
    }

    pub fn set_outside(&mut self, pin: usize, level: Option<bool>) {
        self.pins[pin].outside = level;
        // A watch that was just made starts from what the circuit has made of the script's settings.
        let is_input = matches!(self.pins[pin].drive, Drive::Float | Drive::Pull(_));
        let is_new = |watch: &&mut Watch| watch.pin == pin && self.now <= watch.since + SETTLING_TIME;
        for watch in self.watches.values_mut().filter(is_new) {
            watch.level = level.filter(|_| is_input).unwrap_or(watch.level);
        }
        self.update(pin);
    }

    /// Follows any change to a pin.
    pub fn update(&mut self, pin: usize) {
        let state = &mut self.pins[pin];
        let before = (state.drive, state.level);
        state.settle();
        let (drive, level) = (state.drive, state.level);
        if (drive, level) != before {
            self.changes.push(PinChange { pin, drive, level });
        }
        let mut after = 0;
        while level != before.1
            && let Some((&id, watch)) = self.watches.range(after..).find(|(_, watch)| watch.pin == pin)
        {
            after = id + 1;
            if watch.debounce == Time::ZERO {
                self.fire(id);
            } else {
                let settled = self.now + watch.debounce;
                self.events.retain(|_, event| *event != Event::Settled { id });
                self.schedule(settled, Event::Settled { id });
            }
        }
    }

    fn latch(&mut self, pin: usize, level: bool) {
        self.pins[pin].latch = level;
        self.update(pin);
    }

    pub fn stop_pwm(&mut self, pin: usize) {
        if self.pins[pin].pwm.take().is_some() {
            self.events
                .retain(|_, event| *event != Event::PwmStart { pin } && *event != Event::PwmEnd { pin });
        }
    }

    pub fn write(&mut self, pin: usize, level: bool) {
        self.stop_pwm(pin);
        self.pins[pin].use_as(Mode::Output);
        self.latch(pin, level);
    }

    /// Starts at once, or straight after the pulses that are already queued on the pin.
    pub fn pulse(&mut self, pin: usize, level: bool, width: Time) {
        let start = self.pins[pin].pulses_end.max(self.now);
        let is_end = |event: &&mut Event| matches!(event, Event::PulseEdge { pin: own, .. } if *own == pin);
        match self.events.range_mut((start, 0)..=(start, u64::MAX)).map(|(_, event)| event).find(is_end) {
            Some(end) => *end = Event::PulseEdge { pin, level },
            None => self.write(pin, level),
        }
        self.pins[pin].pulses_end = start + width;
        self.schedule(start + width, Event::PulseEdge { pin, level: !level });
    }

    /// At an unchanged frequency, the new width starts with the next period.
    pub fn start_pwm(&mut self, pin: usize, pwm: Pwm) {
        let is_running = self.pins[pin].pwm.is_some_and(|running| running.period == pwm.period);
        if !is_running {
            self.stop_pwm(pin);
        }
        self.pins[pin].use_as(Mode::PeripheralOutput);
        self.pins[pin].pwm = Some(pwm);
        if !is_running {
            self.start_period(pin);
        }
    }

    fn start_period(&mut self, pin: usize) {
        let Some(Pwm { period, high }) = self.pins[pin].pwm else { return };
        self.latch(pin, high > Time::ZERO);
        if Time::ZERO < high && high < period {
            self.schedule(self.now + high, Event::PwmEnd { pin });
        }
        self.schedule(self.now + period, Event::PwmStart { pin });
    }
}

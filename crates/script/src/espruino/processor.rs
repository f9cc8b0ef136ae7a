//! Runs the script as a coroutine, so that it can wait in the middle of a callback.
//!
//! It takes turns with the simulation, and whichever runs holds the [`Hardware`].

use twinstep_base::{Fault, FileId, Random, Time};

use super::coroutine::{Coroutine, Pause};
use super::hardware::{Due, Hardware};
use super::natives;
use crate::script::Allowance;
use crate::{Callback, Console, Script};

/// More than this at one instant means that callbacks are setting each other off.
const CALLBACKS_PER_INSTANT: u32 = 100_000;
const PRELUDES: [&str; 4] = [
    include_str!("api.js"),
    include_str!("library.js"),
    include_str!("buses.js"),
    include_str!("modules.js"),
];

/// The hardware, and whether the script has run into a fault.
type Turn = (Hardware, Result<(), Fault>);

/// The simulation's end.
pub struct Processor {
    program: Coroutine<Hardware, Turn>,
    allowance: Allowance,
    pub console: Console,
}

/// The script's end. It is empty before the first turn, and once the board is off.
#[derive(Default)]
pub struct Link(Option<(Hardware, Pause<Hardware, Turn>)>);

impl Link {
    pub fn hardware(&mut self) -> Result<&mut Hardware, String> {
        self.0.as_mut().map(|(hardware, _)| hardware).ok_or_else(|| "the board is off".into())
    }

    fn pass(&mut self, outcome: Result<(), Fault>) {
        self.0 =
            self.0.take().and_then(|(hardware, mut pause)| Some((pause.pass((hardware, outcome))?, pause)));
    }

    /// Lets time pass until all that the script has asked of its pins is done.
    pub fn caught_up(&mut self) -> Result<&mut Hardware, String> {
        while self.hardware()?.is_busy() {
            self.hardware()?.is_waited_for = true;
            self.pass(Ok(()));
        }
        self.hardware()?.is_waited_for = false;
        self.hardware()
    }
}

impl Processor {
    /// The script starts in the first turn.
    pub fn new(file: FileId, text: String, random: Random) -> Result<Processor, Fault> {
        let mut script = Script::new(Link::default(), random)?;
        natives::define(&mut script)?;
        PRELUDES.into_iter().try_for_each(|prelude| script.run_prelude(prelude))?;
        let mut entry =
            |name| script.callback(name).ok_or_else(|| Fault::new(format!("`{name}` is missing")));
        let (on_init, on_event, on_typed) =
            (entry("__board.init")?, entry("__board.event")?, entry("__board.typed")?);
        let (console, allowance) = (script.console().clone(), script.allowance());
        let program = Program { script, file, text, on_init, on_event, on_typed, callbacks: (Time::ZERO, 0) };
        // SAFETY: the pause goes into the link, which ends with the script that `serve` owns. Over a pause the stack
        // holds frames of QuickJS, which keeps nothing by thread, and a `Script` takes no lock of the system's.
        #[allow(unsafe_code)]
        let program =
            unsafe { Coroutine::new(|pause, hardware| program.serve(Link(Some((hardware, pause))))) }
                .map_err(|error| Fault::new(format!("there is no room for the script's stack: {error}")))?;
        Ok(Processor { program, allowance, console })
    }

    /// Lets the script run until it has nothing to do, or waits.
    pub fn take_turn(&mut self, hardware: Hardware) -> Result<Turn, Fault> {
        self.program.resume(hardware).ok_or_else(|| Fault::new("the JavaScript engine has stopped"))
    }
}

impl Drop for Processor {
    /// A waiting callback gets an error, which it could catch and go on.
    fn drop(&mut self) {
        self.allowance.use_up();
    }
}

struct Program {
    script: Script<Link>,
    file: FileId,
    text: String,
    on_init: Callback,
    on_event: Callback,
    on_typed: Callback,
    /// The last instant at which callbacks ran, and how many.
    callbacks: (Time, u32),
}

impl Program {
    fn serve(mut self, link: Link) {
        *self.script.host() = link;
        while self.script.host().0.is_some() {
            let outcome = self.run_due();
            self.script.host().pass(outcome);
        }
    }

    fn run_due(&mut self) -> Result<(), Fault> {
        loop {
            let next = self
                .script
                .host()
                .hardware()
                .ok()
                .and_then(|hardware| Some((hardware.next_due()?, hardware.now)));
            let Some((due, now)) = next else { return Ok(()) };
            self.callbacks = (now, if self.callbacks.0 == now { self.callbacks.1 + 1 } else { 1 });
            match due {
                Due::Boot => {
                    self.script.run(self.file, &self.text)?;
                    let calls_it_itself = self.text.lines().any(|line| line.starts_with("onInit("));
                    self.script.call(self.on_init, &[calls_it_itself.into()])?
                }
                Due::Typed(byte) => self.script.call(self.on_typed, &[byte.into()])?,
                _ if self.callbacks.1 > CALLBACKS_PER_INSTANT => {
                    return Err(Fault::new(
                        "the script is in an endless loop: a watch keeps setting itself off",
                    ));
                }
                Due::Callback(arguments) => self.script.call(self.on_event, &arguments)?,
            };
        }
    }
}

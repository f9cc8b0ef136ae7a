//! A circuit on the bench: read from text, run, and probed by name.

use twinstep_base::{Diagnostic, Fault, FileId, Sources, Span, Time};
use twinstep_circuit::netlist::{self, Files, Role};
use twinstep_circuit::{Builder, Model, Net, Probe, Scratch, Solver, State};

/// kT/q at 27 °C.
pub const THERMAL_VOLTS: f64 = 0.025_864_9;

struct Folder(Sources);

impl Files for Folder {
    fn open(&mut self, name: &str, _: Span, _: bool) -> Option<(Span, String)> {
        let file = self.0.files().find(|&file| self.0.name(file) == name)?;
        Some((self.0.whole(file), self.0.text(file).to_owned()))
    }
}

pub struct Bench {
    pub names: Builder,
    pub model: Model,
    pub state: State,
    pub scratch: Scratch,
    pub warnings: String,
}

impl Bench {
    /// The first file is the netlist. The error is every message.
    pub fn load(files: &[(&str, &str)]) -> Result<Bench, String> {
        let mut folder = Folder(Sources::default());
        files.iter().for_each(|(name, text)| _ = folder.0.add(*name, *text));
        let (mut builder, place) = (Builder::default(), folder.0.whole(FileId::default()));
        let problems = netlist::read(files[0].1, place, Role::File, &mut folder, &mut builder).problems;
        let render = |problems: &[Diagnostic]| {
            problems.iter().map(|problem| problem.render(&folder.0, false)).collect()
        };
        if problems.iter().any(Diagnostic::is_error) {
            return Err(render(&problems));
        }
        let bench = Bench::of(builder).map_err(|problems| render(&problems))?;
        Ok(Bench { warnings: render(&problems), ..bench })
    }

    pub fn of(names: Builder) -> Result<Bench, Vec<Diagnostic>> {
        let model = names.clone().build()?;
        Ok(Bench {
            state: State::new(&model),
            scratch: Scratch::new(&model),
            model,
            names,
            warnings: String::new(),
        })
    }

    /// `cards` have no title, and `|` between them.
    pub fn new(cards: &str) -> Bench {
        Bench::load(&[("a.cir", &titled(cards))]).unwrap_or_else(|messages| panic!("{messages}")).started()
    }

    pub fn started(mut self) -> Bench {
        self.solver(|solver| solver.start()).unwrap();
        self
    }

    pub fn solver<T>(&mut self, work: impl FnOnce(&mut Solver) -> Result<T, Fault>) -> Result<T, Fault> {
        work(&mut Solver {
            model: &self.model,
            state: &mut self.state,
            scratch: &mut self.scratch,
            laws: &mut (),
        })
    }

    pub fn at(&mut self, seconds: f64) -> &mut Bench {
        self.solver(|solver| solver.advance(Time::from_seconds(seconds).unwrap())).unwrap();
        self
    }

    pub fn v(&self, net: &str) -> f64 {
        self.read(Probe::voltage(self.names.find_net(net).expect(net), Net::GROUND))
    }

    pub fn i(&self, element: &str) -> f64 {
        self.read(self.names.currents().find(|current| current.0 == element).expect(element).1)
    }

    pub fn read(&self, probe: Probe) -> f64 {
        self.state.read(&self.model, probe)
    }
}

pub fn titled(cards: &str) -> String {
    format!("a title\n{}\n", cards.replace(" | ", "\n"))
}

pub fn refusal(cards: &str) -> String {
    Bench::load(&[("a.cir", &titled(cards))]).err().expect("it was accepted")
}

#[track_caller]
pub fn near(seen: f64, expected: f64, tolerance: f64) {
    assert!((seen - expected).abs() <= tolerance, "{seen} is not within {tolerance} of {expected}");
}

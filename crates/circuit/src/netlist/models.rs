//! `.model` cards. A model is read when an element first uses it, so a library may hold kinds that we lack.

use std::rc::Rc;

use twinstep_base::Diagnostic;

use super::Reader;
use super::card::{Arguments, Card, Word};
use super::commands::temperature;
use super::elements::Element;
use super::scope::Scope;
use crate::devices::{BjtModel, DiodeModel, MosfetModel};

/// Noise coefficients, and the ratings and makers that LTspice lists. None acts in a transient.
const INERT: [&str; 18] = [
    "kf", "af", "mfg", "type", "iave", "ipk", "vpk", "diss", "vceo", "icrating", "vds", "ron", "qg",
    "bv_max", "vce_max", "ic_max", "pd_max", "fv_max",
];

pub enum DeviceModel {
    Diode(DiodeModel),
    /// LTspice's, with `Ron`, `Roff` or `Vfwd`.
    IdealDiode {
        on: f64,
        off: f64,
        volts: f64,
    },
    Bjt(BjtModel),
    Mosfet(MosfetModel),
    Switch {
        on: f64,
        off: f64,
        threshold: f64,
        hysteresis: f64,
    },
}

/// The parameters of one model. Each that is asked for is taken, so those left over are not implemented.
struct Parameters<'a> {
    arguments: Arguments<'a>,
    scope: &'a Scope<'a>,
    known: Vec<&'static str>,
    problem: Option<Diagnostic>,
}

impl Parameters<'_> {
    fn has(&self, name: &str) -> bool {
        self.arguments.named.iter().any(|pair| pair.0.is(name))
    }

    /// `names` are its spellings, with spaces between.
    fn within(&mut self, names: &'static str, default: f64, holds: fn(f64) -> bool, rule: &str) -> f64 {
        self.known.extend(names.split(' '));
        let Some(word) = names.split(' ').filter_map(|name| self.arguments.take(name)).last() else {
            return default;
        };
        let checked = |value| {
            if holds(value) { Ok(value) } else { Err(word.error(format!("this value must be {rule}"))) }
        };
        self.scope
            .value(word)
            .and_then(checked)
            .map_err(|problem| self.problem = Some(problem))
            .unwrap_or(default)
    }

    fn any(&mut self, names: &'static str, default: f64) -> f64 {
        self.within(names, default, |_| true, "")
    }

    fn size(&mut self, names: &'static str, default: f64) -> f64 {
        self.within(names, default, |value| value >= 0.0, "0 or more")
    }

    fn positive(&mut self, names: &'static str, default: f64) -> f64 {
        self.within(names, default, |value| value > 0.0, "above 0")
    }

    fn share(&mut self, names: &'static str, default: f64) -> f64 {
        self.within(names, default, |value| (0.0..=1.0).contains(&value), "from 0 to 1")
    }

    fn diode(&mut self, tnom: f64) -> DeviceModel {
        if ["ron", "roff", "vfwd"].iter().any(|name| self.has(name)) {
            let (on, off, volts) =
                (self.positive("ron", 1.0), self.positive("roff", 1e12), self.size("vfwd", 0.0));
            return DeviceModel::IdealDiode { on, off, volts };
        }
        let usual = DiodeModel::default();
        DeviceModel::Diode(DiodeModel {
            is: self.positive("is js", usual.is),
            n: self.positive("n", usual.n),
            rs: self.size("rs", usual.rs),
            cjo: self.size("cjo cj0 cj", usual.cjo),
            vj: self.positive("vj pb", usual.vj),
            m: self.size("m mj", usual.m),
            fc: self.share("fc", usual.fc),
            tt: self.size("tt", usual.tt),
            bv: self.any("bv", usual.bv),
            ibv: self.positive("ibv", usual.ibv),
            nbv: self.size("nbv", usual.nbv),
            ikf: self.size("ikf ik", usual.ikf),
            isr: self.size("isr", usual.isr),
            nr: self.positive("nr", usual.nr),
            eg: self.size("eg", usual.eg),
            xti: self.any("xti", usual.xti),
            tnom,
        })
    }

    fn bjt(&mut self, is_pnp: bool, tnom: f64) -> DeviceModel {
        self.within("ptf", 0.0, |value| value == 0.0, "0: excess phase (`ptf`) is not supported");
        DeviceModel::Bjt(BjtModel {
            is_pnp,
            is: self.positive("is", 1e-16),
            bf: self.positive("bf", 100.0),
            br: self.positive("br", 1.0),
            nf: self.positive("nf", 1.0),
            nr: self.positive("nr", 1.0),
            vaf: self.size("vaf va", 0.0),
            var: self.size("var vb", 0.0),
            ikf: self.size("ikf ik", 0.0),
            ikr: self.size("ikr", 0.0),
            nkf: self.share("nkf nk", 0.5),
            ise: self.size("ise", 0.0),
            isc: self.size("isc", 0.0),
            ne: self.positive("ne", 1.5),
            nc: self.positive("nc", 2.0),
            rb: self.size("rb", 0.0),
            rbm: self.size("rbm", -1.0),
            irb: self.size("irb", 0.0),
            rc: self.size("rc", 0.0),
            re: self.size("re", 0.0),
            cje: self.size("cje", 0.0),
            vje: self.positive("vje pe", 0.75),
            mje: self.size("mje me", 0.33),
            cjc: self.size("cjc", 0.0),
            vjc: self.positive("vjc pc", 0.75),
            mjc: self.size("mjc mc", 0.33),
            xcjc: self.share("xcjc", 1.0),
            cjs: self.size("cjs ccs", 0.0),
            vjs: self.positive("vjs ps", 0.75),
            mjs: self.size("mjs ms", 0.0),
            fc: self.share("fc", 0.5),
            tf: self.size("tf", 0.0),
            xtf: self.size("xtf", 0.0),
            vtf: self.size("vtf", 0.0),
            itf: self.size("itf", 0.0),
            tr: self.size("tr", 0.0),
            eg: self.size("eg", 1.11),
            xti: self.any("xti", 3.0),
            xtb: self.any("xtb", 0.0),
            tnom,
        })
    }

    fn mosfet(&mut self, is_p: bool, tnom: f64) -> DeviceModel {
        DeviceModel::Mosfet(MosfetModel {
            is_p,
            vto: self.any("vto vt0", 0.0),
            kp: self.positive("kp", 0.0),
            gamma: self.size("gamma", 0.0),
            phi: self.positive("phi", 0.6),
            lambda: self.size("lambda", 0.0),
            rd: self.size("rd", 0.0),
            rs: self.size("rs", 0.0),
            rsh: self.size("rsh", 0.0),
            cbd: self.size("cbd", 0.0),
            cbs: self.size("cbs", 0.0),
            is: self.size("is", 1e-14),
            js: self.size("js", 0.0),
            pb: self.positive("pb", 0.8),
            cgso: self.size("cgso", 0.0),
            cgdo: self.size("cgdo", 0.0),
            cgbo: self.size("cgbo", 0.0),
            cj: self.size("cj", 0.0),
            mj: self.size("mj", 0.5),
            cjsw: self.size("cjsw", 0.0),
            mjsw: self.size("mjsw", 0.5),
            fc: self.share("fc", 0.5),
            tox: self.size("tox", 0.0),
            uo: self.positive("uo u0", 600.0),
            ld: self.size("ld", 0.0),
            w: self.positive("w", 1e-4),
            l: self.positive("l", 1e-4),
            tnom,
        })
    }

    fn switch(&mut self, threshold: &'static str, hysteresis: &'static str) -> DeviceModel {
        DeviceModel::Switch {
            on: self.positive("ron", 1.0),
            off: self.positive("roff", 1e12),
            threshold: self.any(threshold, 0.0),
            hysteresis: self.within(
                hysteresis,
                0.0,
                |value| value >= 0.0,
                "0 or more: a gradual switch is not supported",
            ),
        }
    }
}

impl Reader {
    pub(super) fn model(&mut self, element: &Element, name: Word) -> Result<Rc<DeviceModel>, Diagnostic> {
        let key = name.key();
        let Some(scope) = element.scope.outwards().find(|scope| scope.block.models.contains_key(&key)) else {
            let known = element.scope.outwards().flat_map(|scope| scope.block.models.values());
            let problem = name.error(format!(
                "`{}` uses the model `{}`, which is not defined",
                element.label.name, name.text
            ));
            let problem = problem.help("add its `.model`, or `.include` the file that has it");
            return Err(problem.suggest(name.text, known.map(|card| card.words()[1].text)));
        };
        if !scope.models.borrow().contains_key(&key) {
            let model = self.read_model(scope.block.models[&key], scope, element)?;
            scope.models.borrow_mut().insert(key.clone(), Rc::new(model));
        }
        Ok(scope.models.borrow()[&key].clone())
    }

    fn read_model(&mut self, card: &Card, scope: &Scope, user: &Element) -> Result<DeviceModel, Diagnostic> {
        let words = card.words();
        let [_, name, kind, rest @ ..] = &words[..] else {
            return Err(words[0].error("write `.model NAME TYPE(...)`"));
        };
        let unsupported = |word: &Word, what: String| {
            let problem = word.error(format!("{what} of the model `{}` is not supported", name.text));
            user.label.span.into_iter().fold(problem, |problem, span| {
                problem.related(span, format!("`{}` uses it", user.label.name))
            })
        };
        let mut parameters =
            Parameters { arguments: Arguments::of(rest)?, scope, known: vec![], problem: None };
        if let Some(level) = parameters.arguments.take("level")
            && scope.value(level)? != 1.0
        {
            return Err(unsupported(&level, format!("level {}", level.text)).help("only level 1 is"));
        }
        let nominal = parameters.arguments.take("tnom").map(|word| temperature(word, scope)).transpose()?;
        let tnom = nominal.or(self.nominal_temperature).unwrap_or(27.0);
        let model = match kind.key().as_str() {
            "d" => parameters.diode(tnom),
            "npn" | "pnp" => parameters.bjt(kind.is("pnp"), tnom),
            "nmos" | "pmos" => parameters.mosfet(kind.is("pmos"), tnom),
            "sw" => parameters.switch("vt", "vh"),
            "csw" => parameters.switch("it", "ih"),
            _ => {
                let problem = unsupported(kind, format!("the type `{}`", kind.text));
                return Err(problem.help("the types are D, NPN, PNP, NMOS, PMOS, SW and CSW"));
            }
        };
        let Parameters { arguments: Arguments { plain, named }, known, problem, .. } = parameters;
        let (inert, lacking): (Vec<Word>, Vec<Word>) = named
            .iter()
            .map(|pair| pair.0)
            .chain(plain)
            .partition(|word| INERT.contains(&word.key().as_str()));
        let list = |words: &[Word]| {
            words.iter().map(|word| format!("`{}`", word.text)).collect::<Vec<_>>().join(", ")
        };
        if let Some(first) = inert.first() {
            let message =
                format!("{} of the model `{}` has no effect on a transient", list(&inert), name.text);
            self.report(Diagnostic::warning(message).at(first.span));
        }
        if let Some(first) = lacking.first() {
            let problem = unsupported(first, format!("the parameter {}", list(&lacking)));
            return Err(problem
                .help("remove it, if the circuit can do without its effect")
                .suggest(first.text, known));
        }
        problem.map_or(Ok(model), Err)
    }
}
